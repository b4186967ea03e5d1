trail:
  - step: Go back
    recording:
      all:
        - pressBack: {}
