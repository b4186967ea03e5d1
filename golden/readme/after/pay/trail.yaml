trail:
  - step: Allow Face ID
    recording:
      android: []
      ios:
        - tapOnElementWithText: {text: Allow}

  - step: Pay
    recording:
      android:
        - tapOnElementWithText: {text: PAY}
      ios:
        # Enabled once the total loads.
        - tapOnElementWithText: {text: Pay}
