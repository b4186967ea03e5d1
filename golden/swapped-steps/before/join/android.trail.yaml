- prompts:
    - step: Pick the home branch
      recording:
        tools:
          - tap: {text: Harbour Road}
    - step: Accept the lending terms
      recording:
        tools:
          - tap: {text: I AGREE}
    - verify: The library card shows
