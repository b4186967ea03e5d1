trail:
  - step: Check out a book
    recording:
      android-phone-35:
        - tapOnElementWithText: {text: CHECK OUT}
      kiosk:
        - library_scanTag: {}
