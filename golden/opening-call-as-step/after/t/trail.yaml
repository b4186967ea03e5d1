trail:
  - step: Launch the app
    recording:
      android:
        - launchApp: {appId: a}
      ios:
        - launchApp: {appId: a}

  - step: Go
