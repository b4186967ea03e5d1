trailhead:
  step: Start as a member
  recording:
    ios: {}

trail:
  - step: Start as a guest
    recording:
      android: []

  - step: Open the account
