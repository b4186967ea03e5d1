config:
  id: library/return
  description: A returned book leaves the loans list.

trail:
  - step: Open the loans tab
    # From ios.trail.yaml: step: Open the loans
    recording:
      ios:
        - tapOnElementWithText: {text: Loans}

  - step: Return the book
    recording:
      ios:
        - tapOnElementWithText: {text: Return}

  - verify: The list is empty
    recording:
      ios: []
