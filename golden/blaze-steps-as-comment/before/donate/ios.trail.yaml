- prompts:
    - step: Open the donation form
      recording:
        tools:
          - tapOnElementWithText: {text: Donate}
    - step: Dismiss the wallet offer
      recording:
        tools:
          - tapOnElementWithText: {text: Not now}
