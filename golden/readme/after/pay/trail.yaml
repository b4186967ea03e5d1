trail:
  - step: Allow Face ID
    recording:
      android: []
      ios:
        - tapOn: {text: Allow}

  - step: Pay
    recording:
      android:
        - tapOn: {text: PAY}
      ios:
        # Enabled once the total loads.
        - tapOn: {text: Pay}
