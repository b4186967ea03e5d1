id: library_back
shortcut:
  from: library/loans
  to: library/shelf
tools:
  - pressBack: {}
