- config:
    platform: compose
- prompts:
    - step: Close the window
      recording:
        tools:
          - pressKey: {keyCode: ESCAPE}
