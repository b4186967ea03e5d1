- prompts:
    - step: Choose any book of the week
      recordable: false
      recording:
        tools:
          - tap: {text: Moby-Dick}
    - step: Rate it
      recording:
        tools:
          - tap: {text: 4 stars}
    - step: Save it
      recording:
        tools:
          - tap: {text: Save}
