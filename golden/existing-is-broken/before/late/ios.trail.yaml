- prompts:
    - step: Pay
      recording:
        tools:
          - tapOn: {text: Pay}
