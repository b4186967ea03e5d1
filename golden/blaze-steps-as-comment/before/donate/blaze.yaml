- prompts:
    - step: Open the donation form
    # Finance asked for this.
    - verify: The tax notice shows
