id: library/about
required:
  - selector:
      androidAccessibility: {textRegex: About}
      iosMaestro: {textRegex: About}
route: library://about
