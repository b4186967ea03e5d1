config:
  devices: [android, ios, web]
trailhead:
  step: Start
  recording:
    android:
      - a: {}
      - b: {}
    ios: []
trail:
  - step: Go
    android:
      - maestro: {commands: [back]}
    web: []
