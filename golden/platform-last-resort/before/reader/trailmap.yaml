id: reader
target:
  platforms:
    ios: {}
