- prompts:
    - step: Choose any book of the week
      recordable: false
    - step: Rate it
      recordable: false # the stars move about
    - step: Close the survey
      recordable: false
    - step: Save it
      recording:
        tools:
          - tapOnElementWithText: {text: SAVE}
