# [android] Run: trailblaze run --device android trails/shop/pay/trail.yaml
trail:
  - step: Pay
    recording:
      android:
        - tapOnPoint: {x: 1, y: 1}
      ios:
        - tapOnPoint: {x: 2, y: 1}
