config:
  devices:
    web:
      driver: PLAYWRIGHT_NATIVE

trail:
  - step: Sign out
    recording:
      web:
        - web_navigate: {url: "https://library.example/logout"}
