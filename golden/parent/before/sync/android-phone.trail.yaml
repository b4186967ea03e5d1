- prompts:
    - step: Sync the shelf
      recording:
        tools:
          - tap: {text: SYNC}
