- config:
    id: library/renew
    driver: IOS_HOST
- prompts:
    - step: Open the loans
      recording:
        tools:
          - library_openLoans:
              tab: Current # the first tab is history on iOS
    - step: Dismiss the rating prompt
      recording:
        tools:
          - hideKeyboard:
    - verify: The loan is due in three weeks
