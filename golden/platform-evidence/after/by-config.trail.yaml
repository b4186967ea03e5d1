trail:
  - step: Close the window
    recording:
      desktop:
        - pressKey: {keyCode: ESCAPE}
