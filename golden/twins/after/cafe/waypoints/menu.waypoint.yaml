# [android] Mapped on android.
# [ios] Mapped on ios.
id: cafe/menu
description: The menu screen.
android:
  required:
    - selector: {androidAccessibility: {textRegex: Menu}}
ios:
  required:
    - selector: {iosMaestro: {textRegex: Menu}}
