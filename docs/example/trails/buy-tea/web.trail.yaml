- config:
    id: shop/buy-tea
    driver: PLAYWRIGHT_NATIVE
- tools:
    - web_navigate: {url: "https://shop.example.com"}
- prompts:
    - step: Add green tea to the cart
      recording:
        tools:
          - web_click: {ref: "css=#add-green-tea"}
    - verify: The cart has one item
