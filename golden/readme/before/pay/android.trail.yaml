- prompts:
    - step: Pay
      recording:
        tools:
          - tapOnElementWithText: {text: PAY}
