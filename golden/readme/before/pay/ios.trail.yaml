- prompts:
    - step: Allow Face ID
      recording:
        tools:
          - tapOnElementWithText: {text: Allow}
    - step: Pay
      recording:
        tools:
          # Enabled once the total loads.
          - tapOnElementWithText: {text: Pay}
