config:
  id: library/lists
  # From trail.yaml:
  #   devices:
  #     - android
  #     - ios # phones only

trailhead:
  step: Start as a member
  recording:
    android:
      library_signIn: {}
    ios:
      library_signIn: {}

trail:
  # Lists are private by default.
  - step: Make a reading list
    recording:
      android:
        - library_tap: {text: NEW LIST}
      # The button has only an icon.
      ios:
        - library_tap: {text: plus}

  - verify: The list shows
