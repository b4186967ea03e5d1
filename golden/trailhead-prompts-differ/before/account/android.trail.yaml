- trailhead:
    step: Start as a member
- prompts:
    - step: Open the account
