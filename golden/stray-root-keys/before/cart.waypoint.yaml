id: shop/cart
platform: ios  # phones only
tags:
  - checkout
required:
  - text: Cart
