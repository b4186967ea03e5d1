id: reader
target:
  platforms:
    ios: {}
  tools:
    - reader_close
