- config:
    driver: IOS_HOST
- prompts:
    - step: Pay the fee
      recording:
        tools:
          - tapOnPoint: {x: 10, y: 80} # the button has no label
