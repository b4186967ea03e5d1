trail:
  - step: Choose any book of the week
    # From ios.trail.yaml:
    #   recording:
    #     tools:
    #       - tapOnElementWithText: {text: Moby-Dick}
    recordable: false

  - step: Rate it
    # From android.trail.yaml: recordable: false # the stars move about
    recording:
      ios:
        - tapOnElementWithText: {text: 4 stars}

  - step: Close the survey
    # From android.trail.yaml: recordable: false
    recording:
      ios: []

  - step: Save it
    recording:
      android:
        - tapOnElementWithText: {text: SAVE}
      ios:
        - tapOnElementWithText: {text: Save}
