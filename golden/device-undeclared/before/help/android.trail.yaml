- prompts:
    - step: Open help
      recording:
        tools:
          - tap: {text: HELP}
