id: shop/home
android:
  required:
    - selector: {androidAccessibility: {textRegex: Home}}
ios:
  required:
    - selector: {iosMaestro: {textRegex: Home}}
