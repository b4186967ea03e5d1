- prompts:
    - step: Go back
      recording:
        tools:
          - pressBack: {}
