- prompts:
    - step: Open the news
      recording:
        tools:
          - tap: {text: News}
