- config:
    driver: IOS_HOST
- prompts:
    - step: Turn the page
