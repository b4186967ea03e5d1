config:
    id: library/renew
    devices:
        android: ANDROID_ONDEVICE_ACCESSIBILITY
trail:
- step: Open the loans
  recording:
      android:
      - library_openLoans: {}
- verify: The loan is due in three weeks
