trail:
  - step: Go

  - verify: Done
    recording:
      android-phone: []
      android-tablet: []
