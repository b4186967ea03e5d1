# Reviewed by the lending team.
config:
  id: library/reserve
  devices:
    android: ANDROID_ONDEVICE_ACCESSIBILITY
    ios: IOS_HOST

trail:
  - step: 'Find the book'   # any title will do
    recording:
      android:
        - inputText: {text: Dune}
      ios:
        - inputText: {text: Dune}

  # [ios] Appears once an install.
  - step: Allow notifications
    recording:
      android: []
      ios:
        - tapOnElementWithText: {text: Allow}

  - step: Reserve it
    recording:
      android:
        - tapOnElementWithText: {text: RESERVE}
