id: shop
target:
  display_name: Tea Shop
  platforms:
    android:
      app_ids: [com.example.shop]
    ios:
      app_ids: [com.example.Shop]
    web: {}
