id: library_back
shortcut:
  from: library/loans
  to: library/shelf
android:
  - pressBack: {}
# There is no back key.
ios:
  - swipe: {direction: RIGHT}
