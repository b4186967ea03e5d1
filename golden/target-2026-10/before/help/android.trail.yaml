- config:
    driver: ANDROID_ONDEVICE_ACCESSIBILITY
- prompts:
    - step: Open help
      recording:
        tools:
          - tapOnElementWithText: {text: HELP}
