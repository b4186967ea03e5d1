trailhead:
  step: Launch the app
  recording:
    android:
      launchApp: {appId: org.example.library}
    ios:
      launchApp: {appId: org.example.Library}

trail:
  - step: Open the card form

  - step: Fill in the focused field, then hide the keyboard
    recording:
      android:
        - inputText: {text: "{{CARD_PIN}}"}
        - hideKeyboard: {}
      ios:
        - inputText: {text: "4711"}
        - hideKeyboard: {}

  # [android] Seeding moved to the server.
  - step: Submit it

  - verify: The screen shows "Card added"
    recording:
      android:
        - assertVisibleWithText: {text: Card added}
      ios: []
