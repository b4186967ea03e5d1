trail:
  - step: Open the loans
    # From ios.trail.yaml: step: Open the Loans tab.
    recording:
      android:
        - tap: {text: LOANS}
      ios:
        - tap: {text: Loans}

  # [ios] The LLM runs this one, so its wording wins.
  - step: Renew the overdue book
    # From android.trail.yaml: step: Renew the book
    recording:
      android:
        - tap: {text: RENEW}

  - verify: The due   date has moved
