- prompts:
    - step: Dismiss the update dialog
      recording:
        tools:
          - tapOnPoint: {x: 5, y: 80}
    - step: Pay the fee
      recording:
        tools:
          - tapOnPoint: {x: 20, y: 80}
