trailhead:
  step: Start
  recording:
    android:
      library_signIn: {}

trail:
  - step: Hide the keyboard
    recording:
      android:
        - hideKeyboard: {}

  - step: Unfold
    recording:
      foldable:
        - library_unfold: {}
