trailhead:
  step: Start
  recording:
    android:
      a: {}
    ios: {}
trail:
  - step: B
    recording:
      android:
        - b: {}
      ios: []
      web: []

  - step: Go
    recording:
      android:
        - mobile_maestro: {commands: [back]}
      web: []
