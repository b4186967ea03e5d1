id: cafe_android_openMenu
description: Open the menu.
shortcut: {from: cafe/android/home, to: cafe/android/menu}
tools:
  - tapOnElementBySelector:
      nodeSelector: {androidAccessibility: {textRegex: Menu}}
