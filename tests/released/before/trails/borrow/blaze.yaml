- config:
    id: library/borrow
- prompts:
    - step: Open the catalogue
    - step: Pick any book and borrow it
    - verify: The loan is listed
