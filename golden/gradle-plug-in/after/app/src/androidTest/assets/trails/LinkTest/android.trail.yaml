- config:
    platform: android
- prompts:
    - step: Open a link
      recording:
        tools:
          - pressBack: {}
