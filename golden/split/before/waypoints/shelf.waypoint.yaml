id: library/shelf
android:
  required:
    - selector: {androidAccessibility: {textRegex: My shelf}}
