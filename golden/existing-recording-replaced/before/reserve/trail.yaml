trail:
  - step: Reserve the book
    recording:
      android:
        - tapOnElementWithText: {text: RESERVE}
      ios:
        # The old button.
        - tapOnElementWithText: {text: Hold}
