id: library_start
description: Start the app.
trailhead: {to: library/home}
tools:
  - launchApp: {appId: org.example.library}
