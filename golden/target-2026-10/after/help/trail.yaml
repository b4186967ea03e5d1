config:
  devices:
    android:
      driver: ANDROID_ONDEVICE_ACCESSIBILITY
    web: {}

trail:
  - step: Open help
    recording:
      android:
        - tapOnElementWithText: {text: HELP}
