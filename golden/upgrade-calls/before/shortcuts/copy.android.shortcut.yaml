id: shop_copyCode
description: Copy the voucher code.
is_for_llm: false
shortcut: {from: shop/offers, to: shop/cart}
tools:
  - setClipboard: {text: TEA10}
