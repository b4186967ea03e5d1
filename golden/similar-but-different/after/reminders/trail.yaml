trail:
  - step: Switch reminders on
    recording:
      android:
        - tapOnElementWithText: {text: Enable}
      ios: []

  - step: Renew books
    recording:
      android:
        - tapOnElementWithText: {text: Renew all}
      ios: []

  - verify: The banner is shown
    recording:
      android:
        - assertVisibleWithText: {text: Due soon}
      ios: []

  - step: Switch reminders off
    recording:
      android: []
      ios:
        - tapOnElementWithText: {text: Disable}

  - step: Renew 2 books
    recording:
      android: []
      ios:
        - tapOnElementWithText: {text: Renew selected}

  - verify: The banner is not shown
    recording:
      android: []
      ios:
        - assertNotVisibleWithText: {text: Due soon}
