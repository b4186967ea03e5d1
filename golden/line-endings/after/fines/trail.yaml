# [android] Saved on Windows.
trail:
  - step: Open fines
    recording:
      android:
        - tap: {text: FINES}
      ios:
        - tap: {text: Fines}
