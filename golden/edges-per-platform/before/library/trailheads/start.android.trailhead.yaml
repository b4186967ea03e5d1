id: library_start
trailhead:
  to: library/shelf
tools:
  - launchApp: {appId: org.example.library}
