id: shop_open
platforms: [ios]
shortcut: {from: shop/home, to: shop/cart}
tools:
  - tapOnPoint: {x: 3, y: 1}
