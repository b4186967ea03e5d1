id: library/home
description: The home screen.
# Its title is enough.
android:
  required:
    - selector: {androidAccessibility: {textRegex: Home}}
