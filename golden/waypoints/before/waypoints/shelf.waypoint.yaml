# The first screen after signing in.
id:   "library/shelf"
description: >
  The member's shelf.

# The title is enough.
required:
- selector:
    androidAccessibility: {textRegex: My shelf}   # exact

forbidden:
    # Still loading.
    - selector:
        androidAccessibility: {textRegex: Loading}
