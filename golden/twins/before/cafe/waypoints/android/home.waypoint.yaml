# Mapped on android.
id: cafe/android/home
description: The home screen.
required:
  - selector: {androidAccessibility: {textRegex: Home}}
