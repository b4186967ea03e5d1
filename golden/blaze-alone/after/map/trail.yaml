trail:
  - step: Open the floor map
