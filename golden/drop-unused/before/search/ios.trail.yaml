- config:
    title: Find a book
- prompts:
    - step: Search for tea
      owner: ana
      recording:
        tools:
          - inputText: {text: Tea}
