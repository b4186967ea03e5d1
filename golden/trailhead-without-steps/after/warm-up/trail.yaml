config:
  id: library/warm-up

trail:
  - step: Start as a guest
    recording:
      ios:
        - library_browseAsGuest: {}
