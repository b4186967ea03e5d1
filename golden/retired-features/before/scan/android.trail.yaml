- prompts:
    - step: Allow the camera
      recording:
        tools:
          - android_grantPermission: {appId: com.example.library, permission: CAMERA}
    - step: Open the scanner
      postcondition:
        waypoint: library/scanner
        timeoutMs: 4000 # the camera is slow to start
      recording:
        tools:
          - maestro:
              commands:
                - tapOn: Scan
          - library_log:
              maestro: an argument, not a tool
- maestro:
    - back
