trail:
  - step: Sign in
    recording:
      android:
        - pressBack: {}
