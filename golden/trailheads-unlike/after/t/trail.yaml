trailhead:
  step: Start signed in
  # From ios.trail.yaml: step: Start signed out
  recording:
    android:
      signIn: {}
    ios:
      signOut: {}

trail:
  - step: Go
