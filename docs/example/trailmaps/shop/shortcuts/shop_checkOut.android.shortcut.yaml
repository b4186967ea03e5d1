id: shop_checkOut
description: Go on to payment.
shortcut:
  from: shop/cart
  to: shop/checkout
tools:
  - tapOnElementWithText: {text: Check out}
