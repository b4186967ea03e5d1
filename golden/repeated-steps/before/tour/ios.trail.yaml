- prompts:
    - step: Go to the next page
      recording:
        tools:
          - tap: {text: Start}
    - step: Go to the next page
      recording:
        tools:
          - tap: {text: Next}
    - verify: The page explains holds
    - step: Go to the next page
      recording:
        tools:
          - tap: {text: Done}
