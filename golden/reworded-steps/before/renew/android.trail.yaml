- prompts:
    - step: Open the loans
      recording:
        tools:
          - tap: {text: LOANS}
    - step: Renew the book
      recording:
        tools:
          - tap: {text: RENEW}
    - verify: The due   date has moved
