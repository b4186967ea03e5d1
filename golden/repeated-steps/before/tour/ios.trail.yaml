- prompts:
    - step: Go to the next page
      recording:
        tools:
          - tapOnElementWithText: {text: Start}
    - step: Go to the next page
      recording:
        tools:
          - tapOnElementWithText: {text: Next}
    - verify: The page explains holds
    - step: Go to the next page
      recording:
        tools:
          - tapOnElementWithText: {text: Done}
