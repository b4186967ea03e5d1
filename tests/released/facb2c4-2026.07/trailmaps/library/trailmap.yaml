id: library
target:
  platforms:
    android: {}
    ios: {}
