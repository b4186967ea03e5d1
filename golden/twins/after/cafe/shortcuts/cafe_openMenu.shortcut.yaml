id: cafe_openMenu
description: Open the menu.
shortcut: {from: cafe/home, to: cafe/menu}
android:
  - tapOnElementBySelector:
      nodeSelector: {androidAccessibility: {textRegex: Menu}}
ios:
  - tapOnElementBySelector:
      nodeSelector: {iosMaestro: {textRegex: Menu}}
