config:
  id: library/android/back

trail:
  - step: Go back
    recording:
      android:
        - pressBack: {}
