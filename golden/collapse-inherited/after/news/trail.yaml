trail:
  - step: Open the news
    recording:
      ios:
        - tap: {text: News}

  - step: Go back
    recording:
      ios:
        - swipe: {direction: RIGHT}
      ios-ipad:
        - tap: {text: Close}
