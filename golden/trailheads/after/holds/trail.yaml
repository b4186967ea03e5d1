trailhead:
  step: Start as a member
  recording:
    android:
      library_signIn: {card: "0042"}
    ios:
      library_signInWithKeychain: {}
    web: {}

trail:
  - step: Run library_waitForSync
    recording:
      android:
        # The sync banner covers the tabs.
        - library_waitForSync: {}
      ios: []
      web: []

  - step: Open holds
