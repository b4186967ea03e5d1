- config:
    id: shop/buy-tea
    driver: ANDROID_ONDEVICE_ACCESSIBILITY
- tools:
    - launchApp: {appId: com.example.shop}
- prompts:
    - step: Add green tea to the cart
      recording:
        tools:
          - tapOnElementWithText: {text: Add green tea}
    - verify: The cart has one item
      recording:
        tools:
          - assertWaypoint: {waypoint: shop/cart}
