# Not recorded yet.
- config:
    id: library/hours
    title: Opening hours
- prompts:
    - step: Open the branch list
    - verify: Each branch shows its hours
