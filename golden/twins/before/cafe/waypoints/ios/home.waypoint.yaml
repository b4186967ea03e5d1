# Mapped on ios.
id: cafe/ios/home
description: The home screen.
required:
  - selector: {iosMaestro: {textRegex: Home}}
