id: shop
target:
  display_name: Shop
  platforms:
    android: {}
    ios: {}
