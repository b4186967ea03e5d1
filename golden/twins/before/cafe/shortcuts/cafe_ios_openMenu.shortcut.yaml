id: cafe_ios_openMenu
description: Open the menu.
shortcut: {from: cafe/ios/home, to: cafe/ios/menu}
tools:
  - tapOnElementBySelector:
      nodeSelector: {iosMaestro: {textRegex: Menu}}
