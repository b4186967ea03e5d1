- config:
    id: shop/buy-tea
    driver: IOS_HOST
- tools:
    - launchApp: {appId: com.example.Shop}
- prompts:
    # iOS asks once, on the first launch.
    - step: Decline notifications
      recording:
        tools:
          - tapOnElementWithText: {text: Not now}
    - step: Add green tea to the cart
      recording:
        tools:
          - swipe: {direction: UP}  # the button is below the fold
          - tapOnElementWithText: {text: Add green tea}
    - verify: The cart has one item
      recording:
        tools:
          - assertWaypoint: {waypoint: shop/cart}
