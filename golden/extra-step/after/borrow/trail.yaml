config:
  id: library/borrow
  title: Borrow a book
  devices:
    android: ANDROID_ONDEVICE_ACCESSIBILITY
    ios: IOS_HOST

trail:
  - step: Open the scanner
    recording:
      android:
        - tap: {text: Scan}
      ios:
        - tap: {text: Scan barcode}

  - step: Allow the camera
    recording:
      android: []
      ios:
        - tap: {text: Allow}

  - step: Confirm the loan
    recording:
      android:
        - tap: {text: BORROW}
      ios:
        - tap: {text: Borrow}
