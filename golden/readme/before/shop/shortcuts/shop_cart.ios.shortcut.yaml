id: shop_cart
description: Open the cart.
shortcut: {from: shop/home, to: shop/cart}
tools:
  - tapOnElementWithText: {text: Bag}
