config:
  devices:
    web: PLAYWRIGHT_NATIVE

trail:
  - step: Reload
