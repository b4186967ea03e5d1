id: library_start
description: Start the app.
trailhead: {to: library/home}
android:
  - launchApp: {appId: org.example.library}
