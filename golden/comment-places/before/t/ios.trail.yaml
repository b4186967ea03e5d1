- prompts:
    - step: One
      maxRetries: 2
    - step: Two
