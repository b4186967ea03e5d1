- prompts:
    - step: Turn the page
      recording:
        tools:
          - swipe: {direction: LEFT}
