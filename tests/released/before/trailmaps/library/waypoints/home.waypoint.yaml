id: library/home
description: The home screen.
# Its title is enough.
required:
  - selector: {androidAccessibility: {textRegex: Home}}
