trail:
  - step: Open the donation form
    recording:
      ios:
        - tap: {text: Donate}

  - step: Dismiss the wallet offer
    recording:
      ios:
        - tap: {text: Not now}

  # From blaze.yaml:
  #   # Finance asked for this.
  #   - verify: The tax notice shows
