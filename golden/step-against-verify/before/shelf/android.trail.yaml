- prompts:
    - step: Open the shelf
    - step: The shelf is empty
      recording:
        tools:
          - assertVisible: {text: Nothing here}
