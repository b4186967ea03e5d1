- config:
    id: library/warm-up
- trailhead:
    step: Start as a guest
    tools:
      - library_browseAsGuest: {}
