trail:
  - step: Explore
