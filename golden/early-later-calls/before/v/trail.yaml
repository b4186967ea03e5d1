config:
  devices: [android-phone, ios-iphone]
trail:
  - step: Go
