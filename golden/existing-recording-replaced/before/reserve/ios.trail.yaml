- prompts:
    - step: Reserve the book
      recording:
        tools:
          - tap: {text: Reserve}
