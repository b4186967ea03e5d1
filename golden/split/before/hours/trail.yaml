trail:
  - step: Open the branch list
