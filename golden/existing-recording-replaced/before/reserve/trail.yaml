trail:
  - step: Reserve the book
    recording:
      android:
        - tap: {text: RESERVE}
      ios:
        # The old button.
        - tap: {text: Hold}
