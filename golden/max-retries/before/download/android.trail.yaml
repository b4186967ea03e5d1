- prompts:
    - step: Start the download
      maxRetries: 2
      recording:
        tools:
          - tapOnElementWithText: {text: DOWNLOAD}
    - step: Wait for the audiobook
      maxRetries: 10
    - verify: The player opens
      maxRetries: 3
