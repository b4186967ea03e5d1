config:
  title: Search the catalogue
  # [android] Asked for by the help desk.

trail:
  - step: Search for tea
    recording:
      android:
        - inputText: {text: tea}
      ios:
        - inputText: {text: Tea}

  # Only where a scanner is attached.
  - step: Scan the first result
    recording:
      android: []
      ios: []
