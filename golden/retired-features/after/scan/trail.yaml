trail:
  - step: Allow the camera
    recording:
      android:
        - android_grantPermissions: {appId: com.example.library, permissions: [CAMERA]}

  - step: Open the scanner
    recording:
      android:
        - mobile_maestro:
            commands:
              - tapOn: Scan
        - library_log:
            maestro: an argument, not a tool

  - verify: The screen is library/scanner
    recording:
      android:
        - assertWaypoint:
            waypoint: library/scanner
            timeoutMs: 4000 # the camera is slow to start

  - step: Run the Maestro commands
    recording:
      android:
        - mobile_maestro:
            commands:
              - back
