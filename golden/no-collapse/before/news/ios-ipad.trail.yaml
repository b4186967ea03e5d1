- prompts:
    - step: Open the news
      recording:
        tools:
          - tapOnElementWithText: {text: News}
