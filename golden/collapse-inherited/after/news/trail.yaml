trail:
  - step: Open the news
    recording:
      ios:
        - tapOnElementWithText: {text: News}

  - step: Go back
    recording:
      ios:
        - swipe: {direction: RIGHT}
      ios-ipad:
        - tapOnElementWithText: {text: Close}
