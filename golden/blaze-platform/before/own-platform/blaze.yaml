- config:
    platform: web
    driver: PLAYWRIGHT_NATIVE
- prompts:
    - step: Open events
      recording:
        tools:
          - web_click: {ref: events}
