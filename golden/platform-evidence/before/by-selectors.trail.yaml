- prompts:
    - step: Open the menu
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector:
                androidAccessibility: {textRegex: Menu}
                iosMaestro: {textRegex: Menu}
