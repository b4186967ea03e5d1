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
        - tapOnElementWithText: {text: Scan}
      ios:
        - tapOnElementWithText: {text: Scan barcode}

  - step: Allow the camera
    recording:
      android: []
      ios:
        - tapOnElementWithText: {text: Allow}

  - step: Confirm the loan
    recording:
      android:
        - tapOnElementWithText: {text: BORROW}
      ios:
        - tapOnElementWithText: {text: Borrow}
