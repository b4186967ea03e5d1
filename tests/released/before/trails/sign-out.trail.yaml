- config:
    platform: web
    driver: PLAYWRIGHT_NATIVE
- prompts:
    - step: Sign out
      recording:
        tools:
          - web_navigate: {url: "https://library.example/logout"}
