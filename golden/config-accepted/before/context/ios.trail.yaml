- config:
    context: The member is an adult.
- prompts:
    - step: Browse
