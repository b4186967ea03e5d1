trail:
  - step: Rent a locker
