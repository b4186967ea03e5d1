- trailhead:
    step: Start signed in
    tools: [{signIn: {}}]
- prompts:
    - step: Go
