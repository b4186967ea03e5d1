trail:
  - step: Pick the home branch
    recording:
      android:
        - tapOnElementWithText: {text: Harbour Road}
      ios: []

  - step: Accept the lending terms
    recording:
      android:
        - tapOnElementWithText: {text: I AGREE}
      ios:
        - tapOnElementWithText: {text: Agree}

  - step: Pick the home branch
    recording:
      android: []
      ios:
        - tapOnElementWithText: {text: Harbour Road Library}

  - verify: The library card shows
