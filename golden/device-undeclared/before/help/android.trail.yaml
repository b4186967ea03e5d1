- prompts:
    - step: Open help
      recording:
        tools:
          - tapOnElementWithText: {text: HELP}
