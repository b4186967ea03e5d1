id: shop/cart
description: The cart.
required:
  - selector:
      androidAccessibility: {textRegex: Your cart}
      iosMaestro: {accessibilityTextRegex: Your cart}
