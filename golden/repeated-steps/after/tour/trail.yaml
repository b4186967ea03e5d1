trail:
  - step: Go to the next page
    recording:
      android:
        - swipe: {direction: LEFT}
      ios:
        - tap: {text: Start}

  - step: Go to the next page
    recording:
      android: []
      ios:
        - tap: {text: Next}

  - verify: The page explains holds

  - step: Go to the next page
    recording:
      android:
        - tap: {text: Finish}
      ios:
        - tap: {text: Done}
