trail:
  - step: Dismiss the cookie notice
    recording:
      android: []
      ios: []

  - step: Open the catalogue
    recording:
      android:
        - tapOnElementWithText: {text: Catalogue}
      web:
        - web_click: {ref: catalogue}
