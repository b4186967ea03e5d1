# [android] Mapped on android.
# [ios] Mapped on ios.
id: cafe/home
description: The home screen.
android:
  required:
    - selector: {androidAccessibility: {textRegex: Home}}
ios:
  required:
    - selector: {iosMaestro: {textRegex: Home}}
