config:
  title: Pay a fine
  # From ios.trail.yaml: title: Pay fines
  devices:
    android: ANDROID_ONDEVICE_ACCESSIBILITY
    ios: IOS_HOST

trail:
  - step: Pay the fine
    # From ios.trail.yaml: step: Pay the fine now
    recording:
      ios:
        - library_tap: {text: Pay}

  - step: Keep the receipt
    recording:
      android: []
