trail:
  - step: Open the news
    recording:
      ios-ipad:
        - tapOnElementWithText: {text: News}
      ios-iphone:
        - tapOnElementWithText: {text: News}
