trail:
  - step: Open the menu
    recording:
      android:
        - tapOnElementBySelector:
            nodeSelector:
              androidAccessibility: {textRegex: Menu}
              iosMaestro: {textRegex: Menu}
      ios:
        - tapOnElementBySelector:
            nodeSelector:
              androidAccessibility: {textRegex: Menu}
              iosMaestro: {textRegex: Menu}
