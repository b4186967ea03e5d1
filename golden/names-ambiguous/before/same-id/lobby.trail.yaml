- config:
    id: library/queue
- prompts:
    - step: Take a ticket
