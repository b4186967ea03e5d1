id: library/shelf
required:
  - selector: {androidAccessibility: {textRegex: My shelf}}
