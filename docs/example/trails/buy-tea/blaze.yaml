# Smoke test: runs on every pull request.
- config:
    id: shop/buy-tea
    title: Buy a tin of tea
- prompts:
    - step: Open the shop
    - step: Add green tea to the cart
    - verify: The cart has one item
