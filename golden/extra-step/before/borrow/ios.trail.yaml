- config:
    id: library/borrow
    title: Borrow a book
    driver: IOS_HOST
- prompts:
    - step: Open the scanner
      recording:
        tools:
          - tapOnElementWithText: {text: Scan barcode}
    - step: Allow the camera
      recording:
        tools:
          - tapOnElementWithText: {text: Allow}
    - step: Confirm the loan
      recording:
        tools:
          - tapOnElementWithText: {text: Borrow}
