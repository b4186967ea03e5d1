config:
  devices:
    web: PLAYWRIGHT_NATIVE

trail:
  - step: Open events
    recording:
      ios:
        - tapOnElementWithText: {text: Events}
      web:
        - web_click: {ref: events}
