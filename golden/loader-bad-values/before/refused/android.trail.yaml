- prompts:
    - step: Search for a book
      recording:
        tools:
          - inputText: {text: Emma}
