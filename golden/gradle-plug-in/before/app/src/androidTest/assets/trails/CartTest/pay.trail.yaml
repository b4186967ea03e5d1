- config:
    platform: android
- prompts:
    - step: Pay
      recording:
        tools:
          - pressBack: {}
