- prompts:
    - step: Scan a book
      recording:
        tools:
          - tapOnPoint: {x: 60, y: 80}
