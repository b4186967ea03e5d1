- prompts:
    - step: Open the donation form
      recording:
        tools:
          - tap: {text: Donate}
    - step: Dismiss the wallet offer
      recording:
        tools:
          - tap: {text: Not now}
