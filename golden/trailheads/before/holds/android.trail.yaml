- trailhead:
    step: Start as a member
    tools:
      - library_signIn: {card: "0042"}
      # The sync banner covers the tabs.
      - library_waitForSync: {}
- prompts:
    - step: Open holds
