- prompts:
    - &open
      step: Open the shelf
    - *open
