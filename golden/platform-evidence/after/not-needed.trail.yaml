trail:
  - step: Look around
