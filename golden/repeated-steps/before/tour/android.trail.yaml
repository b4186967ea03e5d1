- prompts:
    - step: Go to the next page
      recording:
        tools:
          - swipe: {direction: LEFT}
    - verify: The page explains holds
    - step: Go to the next page
      recording:
        tools:
          - tapOnElementWithText: {text: Finish}
