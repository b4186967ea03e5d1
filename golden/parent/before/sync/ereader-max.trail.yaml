- prompts:
    - step: Sync the shelf
      recording:
        tools:
          - pressKey: {keyCode: HOME}
