- prompts:
    - step: Open the news
      recording:
        tools:
          - tapOnElementWithText: {text: News}
    - step: Go back
      recording:
        tools:
          - tapOnElementWithText: {text: Close}
