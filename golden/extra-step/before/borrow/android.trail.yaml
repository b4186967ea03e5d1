- config:
    id: library/borrow
    title: Borrow a book
    driver: ANDROID_ONDEVICE_ACCESSIBILITY
- prompts:
    - step: Open the scanner
      recording:
        tools:
          - tapOnElementWithText: {text: Scan}
    - step: Confirm the loan
      recording:
        tools:
          - tapOnElementWithText: {text: BORROW}
