trail:
  - step: Scan a book
    recording:
      ios-ipad:
        - tapOnPoint: {x: 60, y: 80}
      ios-iphone:
        - tapOnPoint: {x: 30, y: 80}
