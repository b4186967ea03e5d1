config:
  devices: [android, ios]
trail:
