- config:
    electron:
      command: ./librarian
- prompts:
    - step: Open the desk
