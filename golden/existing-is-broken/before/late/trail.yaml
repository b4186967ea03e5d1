trail:
  - step: Pay
    recording:
      android:
