- prompts:
    - step: Open events
      recording:
        tools:
          - tapOnElementWithText: {text: Events}
