trail:
  - step: Sync the shelf
    recording:
      android-phone:
        - tapOnElementWithText: {text: SYNC}
      ereader:
        - pressKey: {keyCode: HOME}
