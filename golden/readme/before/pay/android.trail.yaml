- prompts:
    - step: Pay
      recording:
        tools:
          - tapOn: {text: PAY}
