# [ios] Needs version 4 of the app.
id: library_openLoans
description: Open the loans.
shortcut:
  from: library/shelf
  to: library/loans
# The drawer comes first.
android:
  - swipe: {direction: RIGHT}
  - tapOnElementBySelector:
      nodeSelector: {androidAccessibility: {textRegex: Loans}}
ios:
  - tapOnElementBySelector:
      nodeSelector: {iosMaestro: {textRegex: Loans}}
