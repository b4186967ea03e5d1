trail:
  - step: Open the news
    recording:
      ios-ipad:
        - tap: {text: News}
      ios-iphone:
        - tap: {text: News}
