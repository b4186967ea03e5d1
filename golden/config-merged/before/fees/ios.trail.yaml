- config:
    id: library/fees
    title: Settle a late fee
    target: library
    context: The member owes 2.50.
    tags:
      - payments
      - wallet # needs a sandbox card
    metadata:
      team: mobile
      ticket: LIB-88
- prompts:
    - step: Pay the fee
