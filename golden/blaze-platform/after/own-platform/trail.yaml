config:
  devices:
    web: PLAYWRIGHT_NATIVE

trail:
  - step: Open events
    recording:
      ios:
        - library_tap: {text: Events}
      web:
        - web_click: {ref: events}
