trail:
  - step: Reserve the book
    recording:
      android:
        - tapOnElementWithText: {text: RESERVE}
      ios:
        - tapOnElementWithText: {text: Reserve}

# From trail.yaml, replaced by ios.trail.yaml. No device runs this.
# In the step "Reserve the book":
#   ios:
#     # The old button.
#     - tapOnElementWithText: {text: Hold}
