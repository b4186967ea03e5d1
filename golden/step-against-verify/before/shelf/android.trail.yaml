- prompts:
    - step: Open the shelf
    - step: The shelf is empty
      recording:
        tools:
          - assertVisibleWithText: {text: Nothing here}
