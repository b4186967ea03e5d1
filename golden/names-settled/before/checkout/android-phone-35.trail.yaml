- prompts:
    - step: Check out a book
      recording:
        tools:
          - tap: {text: CHECK OUT}
