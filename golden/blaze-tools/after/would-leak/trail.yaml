trail:
  - step: Open events
    # From blaze.yaml:
    #   tools:
    #     - library_open: {page: events}
