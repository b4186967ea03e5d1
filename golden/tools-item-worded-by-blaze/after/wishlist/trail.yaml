trail:
  - step: Open the wishlist

  - step: Remove the only book
    recording:
      android:
        - swipe: {direction: LEFT}
        - tapOnElementWithText: {text: REMOVE}

  - verify: The wishlist is empty
