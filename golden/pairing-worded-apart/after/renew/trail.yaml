trail:
  - step: Decline the tracking prompt
    recording:
      android: []
      ios:
        - tapOnElementBySelector:
            nodeSelector: {iosMaestro: {accessibilityTextRegex: Not Now}}

  - step: Go to My Loans
    # From ios.trail.yaml: step: Switch to the Loans tab
    recording:
      android:
        - tapOnElementBySelector:
            nodeSelector: {androidAccessibility: {textRegex: My loans}}
      ios:
        - tapOnElementBySelector:
            nodeSelector: {iosMaestro: {accessibilityTextRegex: Loans}}

  - step: Open "The Salt Path"
    # From ios.trail.yaml: step: Select the book from the list
    recording:
      android:
        - tapOnElementBySelector:
            nodeSelector: {androidAccessibility: {textRegex: The Salt Path}}
      ios:
        - tapOnElementBySelector:
            nodeSelector: {iosMaestro: {accessibilityTextRegex: The Salt Path}}

  - step: Turn reminders on
    recording:
      android:
        - tapOnElementBySelector:
            nodeSelector: {androidAccessibility: {textRegex: Reminders}}
      ios: []

  - step: Turn reminders off
    recording:
      android: []
      ios:
        - tapOnElementBySelector:
            nodeSelector: {iosMaestro: {accessibilityTextRegex: Reminders}}

  - step: Hit Renew
    # From ios.trail.yaml: step: Ask for a renewal
    recording:
      android:
        - tapOnElementBySelector:
            nodeSelector: {androidAccessibility: {textRegex: Renew}}
      ios:
        - tapOnElementBySelector:
            nodeSelector: {iosMaestro: {accessibilityTextRegex: Renew}}

  - step: Head for the receipt
    recording:
      android:
        - tapOnPoint: {x: 40, y: 900}
      ios: []

  - step: Look at the summary
    recording:
      android: []
      ios:
        - tapOnPoint: {x: 20, y: 700}

  - verify: The new due date is 14 March
    # From android.trail.yaml: step: Verify the book is due on 14 March
    recording:
      android:
        - assertVisibleWithText: {text: Due 14 March}
      ios:
        - assertVisibleWithText: {text: 14 March}
