id: shop_copyCode
description: Copy the voucher code.
surface_to_llm: false
shortcut: {from: shop/offers, to: shop/cart}
tools:
  - mobile_setClipboard: {text: TEA10}
