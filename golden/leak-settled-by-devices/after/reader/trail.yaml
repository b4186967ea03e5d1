config:
  devices:
    ios: IOS_HOST

trail:
  - step: Turn the page
    recording:
      ios-iphone:
        - swipe: {direction: LEFT}
