- prompts:
    - step: Go to My Loans
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {androidAccessibility: {textRegex: My loans}}
    - step: Open "The Salt Path"
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {androidAccessibility: {textRegex: The Salt Path}}
    - step: Turn reminders on
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {androidAccessibility: {textRegex: Reminders}}
    - step: Hit Renew
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {androidAccessibility: {textRegex: Renew}}
    - step: Head for the receipt
      recording:
        tools:
          - tapOnPoint: {x: 40, y: 900}
    - step: Verify the book is due on 14 March
      recording:
        tools:
          - assertVisibleWithText: {text: Due 14 March}
