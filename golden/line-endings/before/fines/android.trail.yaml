# Saved on Windows.
- prompts:
    - step: Open fines
      recording:
        tools:
          - tap: {text: FINES}
