trail:
  - step: Dismiss the cookie notice
    recording:
      android: []
      ios: []

  - step: Open the catalogue
    recording:
      android:
        - tap: {text: Catalogue}
      web:
        - web_click: {ref: catalogue}
