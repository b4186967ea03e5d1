id: library/loans
description: The loans screen.
# Its title is enough.
required:
  - selector: {androidAccessibility: {textRegex: Loans}}
