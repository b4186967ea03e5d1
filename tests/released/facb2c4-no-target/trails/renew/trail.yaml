trail:
  - step: Renew every loan
    recording:
      android:
        - mobile_maestro:
            commands:
              - tapOn: Renew all

  - verify: The screen is library/loans
    recording:
      android:
        - assertWaypoint: {waypoint: library/loans}

  - step: Read the new date
    # From android-phone.trail.yaml, android-tablet.trail.yaml:
    #   recording:
    #     tools:
    #       - tapOnPoint: {x: 7, y: 9}
    recordable: false
