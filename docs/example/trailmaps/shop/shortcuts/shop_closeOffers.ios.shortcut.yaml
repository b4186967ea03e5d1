id: shop_closeOffers
description: Close the offers.
shortcut:
  from: shop/offers
  to: shop/home
tools:
  - tapOnElementWithText: {text: Close}
