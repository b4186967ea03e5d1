- config:
    tags: smoke
- prompts:
    - verify: No fees are due
