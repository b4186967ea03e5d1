trail:
  - step: Open the shelf

  - verify: The shelf is empty
    recording:
      android:
        - assertVisibleWithText: {text: Nothing here}
      ios:
        - assertVisibleWithText: {text: No books}
