- prompts:
    - step: Pay
      recording:
        tools:
          - tapOnPoint: {x: 2, y: 1}
