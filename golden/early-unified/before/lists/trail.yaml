config:
  id: library/lists
  devices:
    - android
    - ios

trailhead:
  step: Start as a member
  recording:
    android:
      - library_signIn: {}
    ios:
      - library_signIn: {}

trail:
  # Lists are private by default.
  - step: Make a reading list
    android:
      - tapOnElementWithText: {text: NEW LIST}
    # The button has only an icon.
    ios:
      - tapOnElementWithText: {text: plus}

  - verify: The list shows
