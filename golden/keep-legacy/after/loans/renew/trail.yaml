# [android-phone] Owner: lending team
config:
  id: loans/renew
  title: Renew a loan
  # From ios-iphone.trail.yaml: title: Renew loans
  devices:
    android-phone: ANDROID_ONDEVICE_ACCESSIBILITY

trailhead:
  step: Launch the app
  recording:
    android-phone:
      launchApp: {appId: org.example.library}
    ios-iphone:
      launchApp: {appId: org.example.Library}

trail:
  - step: Allow notifications
    recording:
      android-phone: []
      ios-iphone:
        - tapOnElementWithText: {text: Allow}

  - step: Open the loans
    # From ios-iphone.trail.yaml: step: Open the Loans tab.
    recording:
      android-phone:
        - tapOnElementBySelector:
            nodeSelector: {androidAccessibility: {textRegex: Loans}}
      ios-iphone:
        # The tab bar is slow to appear.
        - tapOnElementWithText: {text: Loans}

  - step: Renew <all> & "confirm"
    recording:
      android-phone:
        - tapOnElementWithText: {text: RENEW}
