- prompts:
    - step: Open the shelf
    - verify: The shelf is empty
      recording:
        tools:
          - assertVisible: {text: No books}
