- prompts:
    - step: Decline the tracking prompt
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {iosMaestro: {accessibilityTextRegex: Not Now}}
    - step: Switch to the Loans tab
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {iosMaestro: {accessibilityTextRegex: Loans}}
    - step: Select the book from the list
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {iosMaestro: {accessibilityTextRegex: The Salt Path}}
    - step: Turn reminders off
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {iosMaestro: {accessibilityTextRegex: Reminders}}
    - step: Ask for a renewal
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {iosMaestro: {accessibilityTextRegex: Renew}}
    - step: Look at the summary
      recording:
        tools:
          - tapOnPoint: {x: 20, y: 700}
    - verify: The new due date is 14 March
      recording:
        tools:
          - assertVisibleWithText: {text: 14 March}
