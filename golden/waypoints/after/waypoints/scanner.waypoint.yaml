id: library/scanner
# From scanner.waypoint.yaml: platforms: [ios]
ios:
  required:
    - selector: {iosMaestro: {textRegex: Scan a barcode}}
  forbidden: []
description: The barcode scanner.
