config:
  devices:
    web: PLAYWRIGHT_NATIVE

trail:
  - step: Open events
    recording:
      ios:
        - tap: {text: Events}
      web:
        - web_click: {ref: events}
