trail:
  - step: Open events
    recording:
      android:
        - library_open: {page: events}
      android-phone:
        - tap: {text: EVENTS}
