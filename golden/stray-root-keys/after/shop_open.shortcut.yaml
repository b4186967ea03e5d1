id: shop_open
# [ios] From open-ios.shortcut.yaml: platforms: [ios]
# [android] From open-android.shortcut.yaml: platform: android
shortcut: {from: shop/home, to: shop/cart}
android:
  - tapOnPoint: {x: 7, y: 1}
ios:
  - tapOnPoint: {x: 3, y: 1}
