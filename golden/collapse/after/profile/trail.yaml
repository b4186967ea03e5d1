config:
  devices:
    android: ANDROID_ONDEVICE_ACCESSIBILITY
  skip:
    android: The profile service is down

trail:
  - step: Open the profile
    recording:
      android:
        # [android-tablet] In the side rail.
        # From android-tablet.trail.yaml: reason: The rail has a profile entry.
        - tapOnElementBySelector:
            reason: The avatar opens the profile.
            nodeSelector: {androidAccessibility: {textRegex: Profile}}

  - step: Show the card
    recording:
      android-phone:
        - tapOnPoint: {x: 180, y: 600}
      android-tablet:
        - tapOnPoint: {x: 640, y: 300}
