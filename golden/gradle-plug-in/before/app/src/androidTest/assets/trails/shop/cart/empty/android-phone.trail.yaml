- config:
    platform: android
- prompts:
    - step: Empty the cart
      recording:
        tools:
          - pressBack: {}
