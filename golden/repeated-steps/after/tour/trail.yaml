trail:
  - step: Go to the next page
    recording:
      android:
        - swipe: {direction: LEFT}
      ios:
        - tapOnElementWithText: {text: Start}

  - step: Go to the next page
    recording:
      android: []
      ios:
        - tapOnElementWithText: {text: Next}

  - verify: The page explains holds

  - step: Go to the next page
    recording:
      android:
        - tapOnElementWithText: {text: Finish}
      ios:
        - tapOnElementWithText: {text: Done}
