- prompts:
    - step: Rate
      recording:
        tools:
          - tapOnPoint: {x: 3, y: 1}
