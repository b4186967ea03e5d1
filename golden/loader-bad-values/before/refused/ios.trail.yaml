- config:
    tags: smoke
- prompts:
    - step: Search for a book
      maxRetries: three
      recording:
        tools:
          - inputText: Emma
    - step: Open the first result
      recording:
        tools:
          # - tapOnPoint: {x: 40, y: 300}
