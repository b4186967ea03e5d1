trail:
  - step: Pick the home branch
    recording:
      android:
        - tap: {text: Harbour Road}
      ios: []

  - step: Accept the lending terms
    recording:
      android:
        - tap: {text: I AGREE}
      ios:
        - tap: {text: Agree}

  - step: Pick the home branch
    recording:
      android: []
      ios:
        - tap: {text: Harbour Road Library}

  - verify: The library card shows
