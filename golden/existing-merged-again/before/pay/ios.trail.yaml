- config:
    title: Pay fines
    driver: IOS_HOST
- prompts:
    - step: Pay the fine now
      recording:
        tools:
          - library_tap: {text: Pay}
    - step: Keep the receipt
