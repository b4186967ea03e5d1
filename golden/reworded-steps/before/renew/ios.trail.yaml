- prompts:
    - step: Open the Loans tab.
      recording:
        tools:
          - tapOnElementWithText: {text: Loans}
    # The LLM runs this one, so its wording wins.
    - step: Renew the overdue book
    - verify: >-
        The due date
        has moved
