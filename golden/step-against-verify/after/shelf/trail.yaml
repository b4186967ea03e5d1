trail:
  - step: Open the shelf

  - step: The shelf is empty
    recording:
      android:
        - assertVisibleWithText: {text: Nothing here}
      ios: []

  - verify: The shelf is empty
    recording:
      android: []
      ios:
        - assertVisibleWithText: {text: No books}
