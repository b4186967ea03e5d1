# Owner: lending team
- config:
    id: loans/renew
    title: Renew a loan
    driver: ANDROID_ONDEVICE_ACCESSIBILITY
- tools:
    - launchApp: {appId: org.example.library}
- prompts:
    - step: Open the loans
      recording:
        tools:
          - tapOnElementBySelector:
              selector: {textRegex: Loans}
    - step: Renew <all> & "confirm"
      recording:
        tools:
          - tapOnElementWithText: {text: RENEW}
