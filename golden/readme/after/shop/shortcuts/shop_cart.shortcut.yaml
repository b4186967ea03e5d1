id: shop_cart
description: Open the cart.
shortcut: {from: shop/home, to: shop/cart}
android:
  - tapOnElementWithText: {text: Cart}
ios:
  - tapOnElementWithText: {text: Bag}
