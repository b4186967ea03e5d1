- prompts:
    - step: Pick the home branch
      recording:
        tools:
          - tapOnElementWithText: {text: Harbour Road}
    - step: Accept the lending terms
      recording:
        tools:
          - tapOnElementWithText: {text: I AGREE}
    - verify: The library card shows
