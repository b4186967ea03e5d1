- config:
    displayName: Search the catalogue
    app: library
    source:
      type: HANDWRITTEN
      reason:
- prompts:
    - step: Search for a book
      recording:
        tools:
          - inputText: {text: Emma}
