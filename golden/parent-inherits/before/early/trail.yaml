trailhead:
  step: Start
  recording:
    android:
      - library_signIn: {}
      - hideKeyboard: {}

trail:
  - step: Unfold
    foldable:
      - library_unfold: {}
