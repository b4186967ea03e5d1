trail:
  - step: Go
    recording:
      ios:
        - {a: {}}
