- prompts:
    - step: Open the shelf
      step: Open the loans
