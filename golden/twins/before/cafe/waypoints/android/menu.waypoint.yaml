# Mapped on android.
id: cafe/android/menu
description: The menu screen.
required:
  - selector: {androidAccessibility: {textRegex: Menu}}
