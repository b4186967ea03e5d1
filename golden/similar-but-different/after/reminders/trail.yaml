trail:
  - step: Switch reminders on
    recording:
      android:
        - tap: {text: Enable}
      ios: []

  - step: Renew books
    recording:
      android:
        - tap: {text: Renew all}
      ios: []

  - verify: The banner is shown
    recording:
      android:
        - assertVisible: {text: Due soon}
      ios: []

  - step: Switch reminders off
    recording:
      android: []
      ios:
        - tap: {text: Disable}

  - step: Renew 2 books
    recording:
      android: []
      ios:
        - tap: {text: Renew selected}

  - verify: The banner is not shown
    recording:
      android: []
      ios:
        - assertNotVisible: {text: Due soon}
