- config:
    driver: PLAYWRIGHT_NATIVE
- prompts:
    - step: Reload
