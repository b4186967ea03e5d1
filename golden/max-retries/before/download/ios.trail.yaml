- prompts:
    - step: Start the download
      maxRetries: 6
    - step: Wait for the audiobook
      maxRetries: 20
    - verify: The player opens
      maxRetries: 3
