trail:
  - step: Reserve the book
    recording:
      android:
        - tap: {text: RESERVE}
      ios:
        - tap: {text: Reserve}

# From trail.yaml, replaced by ios.trail.yaml. No device runs this.
# In the step "Reserve the book":
#   ios:
#     # The old button.
#     - tap: {text: Hold}
