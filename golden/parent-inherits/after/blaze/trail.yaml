# From blaze.yaml: platform: android

trail:
  - step: Open the shelf
    # From blaze.yaml:
    #   tools:
    #     - library_open: {}

  # From blaze.yaml: - step: Sort by title
