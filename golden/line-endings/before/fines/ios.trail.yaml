- prompts:
    - step: Open fines
      recording:
        tools:
          - tapOnElementWithText: {text: Fines}