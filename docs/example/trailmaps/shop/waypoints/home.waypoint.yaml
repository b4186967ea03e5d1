id: shop/home
description: The list of teas.
required:
  - selector:
      androidAccessibility: {textRegex: Our teas}
      iosMaestro: {accessibilityTextRegex: Our teas}
