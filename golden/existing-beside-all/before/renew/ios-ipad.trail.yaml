- config:
    driver: IOS_HOST
- prompts:
    - step: Open the loans
      recording:
        tools:
          - library_openLoans:
              tab: Current
