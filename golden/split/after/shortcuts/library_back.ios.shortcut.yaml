id: library_back
shortcut:
  from: library/loans
  to: library/shelf
# There is no back key.
tools:
  - swipe: {direction: RIGHT}
