id: library/about
android:
  required:
    - selector:
        androidAccessibility: {textRegex: About}
        iosMaestro: {textRegex: About}
ios:
  required:
    - selector:
        androidAccessibility: {textRegex: About}
        iosMaestro: {textRegex: About}
route: library://about
