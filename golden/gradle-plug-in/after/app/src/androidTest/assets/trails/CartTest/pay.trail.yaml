trail:
  - step: Pay
    recording:
      android:
        - pressBack: {}
