- config:
    platform: android
- prompts:
    - step: Renew every loan
      recording:
        tools:
          - maestro:
              commands:
                - tapOn: Renew all
      postcondition: {waypoint: library/loans}
    - step: Read the new date
      recordable: false
      recording:
        tools:
          - tapOnPoint: {x: 7, y: 9}
