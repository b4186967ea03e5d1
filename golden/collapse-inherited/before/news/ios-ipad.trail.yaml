- prompts:
    - step: Open the news
      recording:
        tools:
          - tap: {text: News}
    - step: Go back
      recording:
        tools:
          - tap: {text: Close}
