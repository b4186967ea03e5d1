- prompts:
    - step: Open events
      recording:
        tools:
          - library_tap: {text: Events}
