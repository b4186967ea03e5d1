- config:
    id: library/return
- prompts:
    - step: Open the loans
      recording:
        tools:
          - tap: {text: Loans}
    - step: Return the book
      recording:
        tools:
          - tap: {text: Return}
