trail:
  - step: Open events
    recording:
      android:
        - library_open: {page: events}
      android-phone:
        - library_tap: {text: EVENTS}
