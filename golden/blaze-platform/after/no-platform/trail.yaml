trail:
  - step: Open events
    # From blaze.yaml:
    #   tools:
    #     - library_open: {page: events}
    recording:
      android:
        - tap: {text: EVENTS}
      ios:
        - tap: {text: Events}
