- prompts:
    - step: Sync the shelf
      recording:
        tools:
          - tapOnElementWithText: {text: SYNC}
