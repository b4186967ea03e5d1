config:
  id: library/return
  description: A returned book leaves the loans list.

trail:
  - step: Open the loans tab
    # From ios.trail.yaml: step: Open the loans
    recording:
      ios:
        - tap: {text: Loans}

  - step: Return the book
    recording:
      ios:
        - tap: {text: Return}

  - verify: The list is empty
    recording:
      ios: []
