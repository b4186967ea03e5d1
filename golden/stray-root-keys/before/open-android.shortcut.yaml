id: shop_open
platform: android
shortcut: {from: shop/home, to: shop/cart}
tools:
  - tapOnPoint: {x: 7, y: 1}
