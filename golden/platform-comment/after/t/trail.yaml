config:
  id: x
  # From ios.trail.yaml: platform: ios # not visionOS
  title: T

trail:
  - step: Go
    recording:
      ios:
        - {b: {}}
