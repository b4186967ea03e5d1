- config:
    platform: android
- prompts:
    - step: Sign in
      recording:
        tools:
          - pressBack: {}
