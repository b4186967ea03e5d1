- config:
    id: library/return
- prompts:
    - step: Open the loans
      recording:
        tools:
          - tapOnElementWithText: {text: Loans}
    - step: Return the book
      recording:
        tools:
          - tapOnElementWithText: {text: Return}
