# Owned by the lending team.
- config:
    id: library/borrow
    platform: android
    driver: ANDROID_ONDEVICE_ACCESSIBILITY

- trailhead:
    step: Start as a member
    tools:
      - library_signIn: {}

- prompts:
    - step: Allow the camera
      recording:
        tools: []

    - verify: The scanner shows
