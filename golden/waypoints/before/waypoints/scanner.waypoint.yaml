id: library/scanner
platforms: [ios]
required:
  - selector: {iosMaestro: {textRegex: Scan a barcode}}
description: The barcode scanner.
forbidden: []
