- config:
    id: library/reserve
    driver: IOS_HOST
- prompts:
    - step: Find the book
      recording:
        tools:
          - inputText: {text: Dune}
    # Appears once an install.
    - step: Allow notifications
      recording:
        tools:
          - tapOnElementWithText: {text: Allow}
    - step: Reserve it
