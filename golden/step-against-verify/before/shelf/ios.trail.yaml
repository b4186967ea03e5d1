- prompts:
    - step: Open the shelf
    - verify: The shelf is empty
      recording:
        tools:
          - assertVisibleWithText: {text: No books}
