- prompts:
    - step: Open fines
      recording:
        tools:
          - tap: {text: Fines}