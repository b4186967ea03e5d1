# Recorded in one go.
- tools:
    - tapOnElementWithText: {text: Basket}
    # The field has the focus already.
    - inputText: {text: TEN}
    - assertVisibleWithText: {text: Discount}
