trail:
  - step: Open the donation form
    recording:
      ios:
        - tapOnElementWithText: {text: Donate}

  - step: Dismiss the wallet offer
    recording:
      ios:
        - tapOnElementWithText: {text: Not now}

  # From blaze.yaml:
  #   # Finance asked for this.
  #   - verify: The tax notice shows
