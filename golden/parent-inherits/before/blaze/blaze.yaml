- config: {platform: android}
- prompts:
    - step: Open the shelf
      recording:
        tools:
          - library_open: {}
    - step: Sort by title
