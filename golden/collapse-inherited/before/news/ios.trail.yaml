- prompts:
    - step: Open the news
      recording:
        tools:
          - tap: {text: News}
    - step: Go back
      recording:
        tools:
          - swipe: {direction: RIGHT}
