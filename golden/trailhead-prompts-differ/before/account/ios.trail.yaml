- trailhead:
    step: Start as a guest
- prompts:
    - step: Open the account
