- config:
    driver: ANDROID_ONDEVICE_ACCESSIBILITY
    skip: The profile service is down
- prompts:
    - step: Open the profile
      recording:
        tools:
          # In the side rail.
          - tapOnElementBySelector:
              nodeSelector: {androidAccessibility: {textRegex: "Profile"}}
              reason: The rail has a profile entry.
    - step: Show the card
      recording:
        tools:
          - tapOnPoint: {x: 640, y: 300}
