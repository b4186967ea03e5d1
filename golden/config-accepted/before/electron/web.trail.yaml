- config:
    id: library/desk
    electron:
      command: ./librarian
- prompts:
    - step: Open the desk
