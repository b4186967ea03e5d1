id: library_openLoans
description: Open the loans.
shortcut:
  from: library/shelf
  to: library/loans
# The drawer comes first.
tools:
  - swipe: {direction: RIGHT}
  - tapOnElementBySelector:
      nodeSelector: {androidAccessibility: {textRegex: Loans}}
