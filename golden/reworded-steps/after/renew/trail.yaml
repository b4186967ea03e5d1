trail:
  - step: Open the loans
    # From ios.trail.yaml: step: Open the Loans tab.
    recording:
      android:
        - tapOnElementWithText: {text: LOANS}
      ios:
        - tapOnElementWithText: {text: Loans}

  # [ios] The LLM runs this one, so its wording wins.
  - step: Renew the overdue book
    # From android.trail.yaml: step: Renew the book
    recording:
      android:
        - tapOnElementWithText: {text: RENEW}

  - verify: The due   date has moved
