id: library/loans
required:
  - selector: {iosMaestro: {textRegex: Loans}}
