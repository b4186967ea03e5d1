- config:
    driver: ANDROID_ONDEVICE_ACCESSIBILITY
    skip: The profile service is down
- prompts:
    - step: Open the profile
      recording:
        tools:
          - tapOnElementBySelector:
              reason: The avatar opens the profile.
              nodeSelector: {androidAccessibility: {textRegex: Profile}}
    - step: Show the card
      recording:
        tools:
          - tapOnPoint: {x: 180, y: 600}
