config:
    id: library/renew
    devices:
        android: ANDROID_ONDEVICE_ACCESSIBILITY
        ios: IOS_HOST
trail:
- step: Open the loans
  recording:
      android:
      - library_openLoans: {}
      ios:
      - library_openLoans:
            tab: Current # the first tab is history on iOS
- step: Dismiss the rating prompt
  recording:
      android: []
      ios:
      - hideKeyboard:
- verify: The loan is due in three weeks
