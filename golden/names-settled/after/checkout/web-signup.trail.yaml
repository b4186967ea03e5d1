trail:
  - step: Sign up
