- config:
    title: Pay
    priority: 1
    tags: [smoke, release]
    metadata: {owner: shop}
    target: shop
- prompts:
    - step: Pay
      recording:
        tools:
          - tapOnPoint: {x: 1, y: 2}
