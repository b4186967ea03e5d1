config:
  title: Search the catalogue
  target: library
  metadata:
    source: HANDWRITTEN
    owner: catalogue
    # From blaze.yaml: tickets: [LIB-1, LIB-2]

trail:
  - step: Search for a book
    # From blaze.yaml: maxRetries: three # the index is slow
    recording:
      android:
        - inputText: {text: Emma}
