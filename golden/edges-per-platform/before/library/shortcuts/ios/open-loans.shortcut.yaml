# Needs version 4 of the app.
id: library_openLoans
description: Open the loans.
shortcut:
  from: library/shelf
  to: library/loans
tools:
  - tapOnElementBySelector:
      nodeSelector: {iosMaestro: {textRegex: Loans}}
