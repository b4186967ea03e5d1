- prompts:
    - step: Open events
      recording:
        tools:
          - library_open: {page: events}
