id: shop_openCart
description: Open the cart.
shortcut:
  from: shop/home
  to: shop/cart
tools:
  # On iOS the cart is a tab.
  - tapOnElementWithText: {text: Bag}
