# Saved on Windows.
- prompts:
    - step: Open fines
      recording:
        tools:
          - tapOnElementWithText: {text: FINES}
