trail:
  - step: Rate
    recording:
      android:
        - tapOnPoint: {x: 3, y: 1}
