trail:
  - step: Open the shelf

  - step: The shelf is empty
    recording:
      android:
        - assertVisible: {text: Nothing here}
      ios: []

  - verify: The shelf is empty
    recording:
      android: []
      ios:
        - assertVisible: {text: No books}
