- prompts:
    - step: Open events
      recording:
        tools:
          - tap: {text: EVENTS}
