- prompts:
    - step: Switch reminders on
      recording:
        tools:
          - tapOnElementWithText: {text: Enable}
    - step: Renew books
      recording:
        tools:
          - tapOnElementWithText: {text: Renew all}
    - verify: The banner is shown
      recording:
        tools:
          - assertVisibleWithText: {text: Due soon}
