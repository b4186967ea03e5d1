- prompts:
    - step: Switch reminders off
      recording:
        tools:
          - tap: {text: Disable}
    - step: Renew 2 books
      recording:
        tools:
          - tap: {text: Renew selected}
    - verify: The banner is not shown
      recording:
        tools:
          - assertNotVisible: {text: Due soon}
