- prompts:
    - step: Check out a book
      recording:
        tools:
          - tapOnElementWithText: {text: CHECK OUT}
