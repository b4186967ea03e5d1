- prompts:
    - step: Launch the app
      recording:
        tools:
          - launchApp: {appId: a}
    - step: Go
