- config:
    app: library
    metadata:
      owner: catalogue
      tickets: [LIB-1, LIB-2]
- prompts:
    - step: Search for a book
      maxRetries: three # the index is slow
