- config:
    id: library/borrow
    title: Borrow a book
    driver: IOS_HOST
- prompts:
    - step: Open the scanner
      recording:
        tools:
          - tap: {text: Scan barcode}
    - step: Allow the camera
      recording:
        tools:
          - tap: {text: Allow}
    - step: Confirm the loan
      recording:
        tools:
          - tap: {text: Borrow}
