trailhead:
  step: Start as a member
  recording:
    android:
      library_signIn: {card: "0042"}
    ios:
      library_signInWithKeychain: {}
    web: {}

trail:
  - step: Wait for sync
    recording:
      android:
        # The sync banner covers the tabs.
        - library_waitForSync: {}
      ios: []
      web: []

  - step: Open holds
