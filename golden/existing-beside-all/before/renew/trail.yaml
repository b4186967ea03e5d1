config:
  devices:
    all: {}
    ios-ipad:
      locale: fr

trail:
  - step: Open the loans
    recording:
      all:
        - library_openLoans: {}
