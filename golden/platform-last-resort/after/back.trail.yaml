trail:
  - step: Go back
    recording:
      android:
        - pressBack: {}
