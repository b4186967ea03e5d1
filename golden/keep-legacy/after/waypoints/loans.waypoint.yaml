id: library/loans
ios:
  required:
    - selector: {iosMaestro: {textRegex: Loans}}
