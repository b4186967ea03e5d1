id: library/loans
description: The loans screen.
# Its title is enough.
android:
  required:
    - selector: {androidAccessibility: {textRegex: Loans}}
