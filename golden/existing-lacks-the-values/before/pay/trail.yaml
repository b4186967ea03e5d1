# Run with the smoke suite before a release.
config:
  target: shop

trail:
  # TODO: log out afterwards
  - step: Pay
    recording:
      ios:
        - tapOnPoint: {x: 1, y: 2}
