- config:
    id: library/android/back
- prompts:
    - step: Go back
      recording:
        tools:
          - pressBack: {}
