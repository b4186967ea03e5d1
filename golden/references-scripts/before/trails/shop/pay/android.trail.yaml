# Run: trailblaze run trails/shop/pay/android.trail.yaml
- prompts:
    - step: Pay
      recording:
        tools:
          - tapOnPoint: {x: 1, y: 1}
