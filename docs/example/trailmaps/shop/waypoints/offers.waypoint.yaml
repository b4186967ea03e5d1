id: shop/offers
description: This week's offers, opened from a notification.
required:
  - selector: {iosMaestro: {accessibilityTextRegex: Offers}}
