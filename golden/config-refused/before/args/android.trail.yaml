- config:
    args:
      isbn: {type: string}
- prompts:
    - step: Look up the book
