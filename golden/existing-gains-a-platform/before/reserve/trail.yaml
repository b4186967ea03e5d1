# Reviewed by the lending team.
config:
  id: library/reserve
  devices:
    android: ANDROID_ONDEVICE_ACCESSIBILITY

trail:
  - step: 'Find the book'   # any title will do
    recording:
      android:
        - inputText: {text: Dune}

  - step: Reserve it
    recording:
      android:
        - tapOnElementWithText: {text: RESERVE}
