trail:
  - step: Open the shelf
