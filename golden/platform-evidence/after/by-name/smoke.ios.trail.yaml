trail:
  - step: Go home
    recording:
      ios:
        - pressKey: {keyCode: HOME}
