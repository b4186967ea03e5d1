- config:
    id: library/fees
    title: Pay a late fee
    app: library
    tags: [payments, smoke]
    metadata:
      team: lending
    source:
      type: HANDWRITTEN
      reason: The card form defeats the recorder
    owner: mira
- prompts:
    - step: Pay the fee
