# [android] Saved on Windows.
trail:
  - step: Open fines
    recording:
      android:
        - tapOnElementWithText: {text: FINES}
      ios:
        - tapOnElementWithText: {text: Fines}
