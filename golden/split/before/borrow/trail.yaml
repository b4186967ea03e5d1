# Owned by the lending team.
config:
  id: library/borrow
  devices:
    android: ANDROID_ONDEVICE_ACCESSIBILITY
    ios: IOS_HOST

trailhead:
  step: Start as a member
  recording:
    android:
      library_signIn: {}
    ios: {}

trail:
  # [ios] Asked once an install.
  - step: Allow the camera
    recording:
      android: []
      ios:
        - tapOnElementWithText: {text: Allow}

  - verify: The scanner shows
