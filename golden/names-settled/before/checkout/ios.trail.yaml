trail:
  - step: A unified file is a test of its own, whatever its name
