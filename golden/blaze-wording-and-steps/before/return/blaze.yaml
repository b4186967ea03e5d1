- config:
    id: library/return
    description: A returned book leaves the loans list.
- prompts:
    - step: Open the loans tab
    - step: Return the book
    - verify: The list is empty
