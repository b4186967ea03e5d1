- prompts:
    - step: Accept the lending terms
      recording:
        tools:
          - tapOnElementWithText: {text: Agree}
    - step: Pick the home branch
      recording:
        tools:
          - tapOnElementWithText: {text: Harbour Road Library}
    - verify: The library card shows
