config:
  devices:
    ios: IOS_HOST

trail:
  - step: Dismiss the update dialog
    recording:
      android-phone:
        - tapOnPoint: {x: 5, y: 80}
      ios: []

  - step: Pay the fee
    recording:
      android-phone:
        - tapOnPoint: {x: 20, y: 80}
      ios:
        - tapOnPoint: {x: 10, y: 80} # the button has no label
