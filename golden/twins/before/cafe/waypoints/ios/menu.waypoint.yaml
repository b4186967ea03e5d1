# Mapped on ios.
id: cafe/ios/menu
description: The menu screen.
required:
  - selector: {iosMaestro: {textRegex: Menu}}
