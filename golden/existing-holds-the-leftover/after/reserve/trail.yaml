trail:
  - step: Reserve the book
    recording:
      ios:
        - tapOnElementWithText: {text: Reserve}
