- prompts:
    - step: Switch reminders on
      recording:
        tools:
          - tap: {text: Enable}
    - step: Renew books
      recording:
        tools:
          - tap: {text: Renew all}
    - verify: The banner is shown
      recording:
        tools:
          - assertVisible: {text: Due soon}
