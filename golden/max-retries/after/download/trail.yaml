trail:
  - step: Start the download
    # From android.trail.yaml: maxRetries: 2
    maxRetries: 6
    recording:
      android:
        - tapOnElementWithText: {text: DOWNLOAD}

  - step: Wait for the audiobook
    maxRetries: 10
    recording:
      ios: []

  - step: Wait for the audiobook
    maxRetries: 20
    recording:
      android: []

  - verify: The player opens
    maxRetries: 3
