config:
  devices:
    ios:
      driver: IOS_HOST # the simulator
  quarantine: true

trail:
  - step: Open the shelf
