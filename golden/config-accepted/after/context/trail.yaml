config:
  context: The member is a child.
  # From ios.trail.yaml: context: The member is an adult.

trail:
  - step: Browse
