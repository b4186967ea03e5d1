- config:
    context: The member is a child.
- prompts:
    - step: Browse
