- trailhead:
    step: Start signed out
    tools: [{signOut: {}}]
- prompts:
    - step: Go
