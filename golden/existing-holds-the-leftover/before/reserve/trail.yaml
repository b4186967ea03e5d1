trail:
  - step: Reserve the book
    recording:
      ios:
        - tap: {text: Reserve}
