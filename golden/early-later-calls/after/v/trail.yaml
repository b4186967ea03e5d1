# From trail.yaml: devices: [android-phone, ios-iphone]
trail:
  - step: Go
