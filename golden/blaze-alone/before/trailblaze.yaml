defaults:
  target: library
