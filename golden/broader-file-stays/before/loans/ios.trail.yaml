trail:
  - step: A test of its own
