config:
  id: library/desk
  # From web.trail.yaml:
  #   electron:
  #     command: ./librarian

trail:
  - step: Open the desk
