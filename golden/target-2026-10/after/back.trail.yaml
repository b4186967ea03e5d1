trail:
  - step: Go back
    recording:
      all:
        - mobile_maestro: {commands: [{back: {}}]}
