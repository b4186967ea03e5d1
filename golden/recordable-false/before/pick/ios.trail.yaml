- prompts:
    - step: Choose any book of the week
      recordable: false
      recording:
        tools:
          - tapOnElementWithText: {text: Moby-Dick}
    - step: Rate it
      recording:
        tools:
          - tapOnElementWithText: {text: 4 stars}
    - step: Save it
      recording:
        tools:
          - tapOnElementWithText: {text: Save}
