- config:
    id: loans/renew
    title: Renew loans
- tools:
    - launchApp: {appId: org.example.Library}
- prompts:
    - step: Allow notifications
      recording:
        tools:
          - tapOnElementWithText: {text: Allow}
    - step: Open the Loans tab.
      recording:
        tools:
          # The tab bar is slow to appear.
          - tapOnElementWithText: {text: Loans}
    - step: Renew <all> & "confirm"
