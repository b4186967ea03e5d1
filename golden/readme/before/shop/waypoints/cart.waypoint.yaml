id: shop/cart
android:
  required:
    - selector: {androidAccessibility: {textRegex: Cart}}
ios:
  required:
    - selector: {iosMaestro: {textRegex: Cart}}
