trail:
  - step: Sync the shelf
    recording:
      android-phone:
        - tap: {text: SYNC}
      ereader:
        - pressKey: {keyCode: MENU}
