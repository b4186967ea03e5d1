- prompts:
    - step: Sync the shelf
      recording:
        tools:
          - pressKey: {keyCode: MENU}
