- prompts:
    - step: Scan a book
      recording:
        tools:
          - tapOnPoint: {x: 30, y: 80}
