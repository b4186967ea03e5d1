id: shop_openCart
description: Open the cart.
shortcut:
  from: shop/home
  to: shop/cart
tools:
  - tapOnElementWithText: {text: Cart}
