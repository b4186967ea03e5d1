- prompts:
    - step: Check out a book
      recording:
        tools:
          - library_scanTag: {}
