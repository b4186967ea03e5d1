trail:
  - step: Book a study room
