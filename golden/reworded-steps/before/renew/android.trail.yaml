- prompts:
    - step: Open the loans
      recording:
        tools:
          - tapOnElementWithText: {text: LOANS}
    - step: Renew the book
      recording:
        tools:
          - tapOnElementWithText: {text: RENEW}
    - verify: The due   date has moved
