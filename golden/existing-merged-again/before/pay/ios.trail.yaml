- config:
    title: Pay fines
    driver: IOS_HOST
- prompts:
    - step: Pay the fine now
      recording:
        tools:
          - tap: {text: Pay}
    - step: Keep the receipt
