trail:
  - step: Go

  - verify: Done
    recording:
      ios-ipad: []
      ios-iphone: []
