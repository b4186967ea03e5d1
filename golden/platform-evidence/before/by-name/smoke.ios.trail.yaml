- prompts:
    - step: Go home
      recording:
        tools:
          - pressKey: {keyCode: HOME}
