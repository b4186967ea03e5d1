trail:
  - step: Turn the page
    # ios-ipad.trail.yaml left this step to the LLM; ios-ipad inherits ios.
    recording:
      ios:
        - swipe: {direction: LEFT}
