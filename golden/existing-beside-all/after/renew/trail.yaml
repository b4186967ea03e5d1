config:
  devices:
    all: {}
    ios-ipad:
      driver: IOS_HOST
      locale: fr
    ios-iphone:
      driver: IOS_HOST

trail:
  - step: Open the loans
    recording:
      all:
        - library_openLoans: {}
      ios-ipad:
        - library_openLoans:
            tab: Current
      ios-iphone:
        - library_openLoans:
            tab: Current
