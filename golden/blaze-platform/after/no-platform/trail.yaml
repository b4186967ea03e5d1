trail:
  - step: Open events
    # From blaze.yaml:
    #   tools:
    #     - library_open: {page: events}
    recording:
      android:
        - library_tap: {text: EVENTS}
      ios:
        - library_tap: {text: Events}
