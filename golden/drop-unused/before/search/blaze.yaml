- prompts:
    - step: Search for tea
    # Only where a scanner is attached.
    - step: Scan the first result
