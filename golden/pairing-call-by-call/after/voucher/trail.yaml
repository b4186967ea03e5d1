# Recorded in one go.
trail:
  - step: Open the basket
    recording:
      android:
        - tapOnElementWithText: {text: Basket}

  - step: Enter the voucher
    recording:
      android:
        # The field has the focus already.
        - inputText: {text: TEN}

  - verify: The discount shows
    recording:
      android:
        - assertVisibleWithText: {text: Discount}
