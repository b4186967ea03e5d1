- prompts:
    - step: Allow Face ID
      recording:
        tools:
          - tapOn: {text: Allow}
    - step: Pay
      recording:
        tools:
          # Enabled once the total loads.
          - tapOn: {text: Pay}
