config:
  devices:
    ios: IOS_HOST # the simulator
  quarantine: true

trail:
  - step: Open the shelf
