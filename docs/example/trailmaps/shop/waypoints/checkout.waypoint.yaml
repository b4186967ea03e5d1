id: shop/checkout
description: The payment form.
required:
  - selector: {androidAccessibility: {textRegex: Card number}}
