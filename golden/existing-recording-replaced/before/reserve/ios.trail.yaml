- prompts:
    - step: Reserve the book
      recording:
        tools:
          - tapOnElementWithText: {text: Reserve}
