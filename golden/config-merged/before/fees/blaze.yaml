- config:
    title: Late fees
    priority: P1
- prompts:
    - step: Pay the fee
