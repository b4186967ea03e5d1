- prompts:
    - step: Accept the lending terms
      recording:
        tools:
          - tap: {text: Agree}
    - step: Pick the home branch
      recording:
        tools:
          - tap: {text: Harbour Road Library}
    - verify: The library card shows
