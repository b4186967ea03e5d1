id: shop_launch
description: Start the app.
trailhead:
  to: shop/home
tools:
  - launchApp: {appId: com.example.Shop}
