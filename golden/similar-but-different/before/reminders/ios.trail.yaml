- prompts:
    - step: Switch reminders off
      recording:
        tools:
          - tapOnElementWithText: {text: Disable}
    - step: Renew 2 books
      recording:
        tools:
          - tapOnElementWithText: {text: Renew selected}
    - verify: The banner is not shown
      recording:
        tools:
          - assertNotVisibleWithText: {text: Due soon}
