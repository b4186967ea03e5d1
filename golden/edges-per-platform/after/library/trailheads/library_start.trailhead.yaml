id: library_start
trailhead:
  to: library/shelf
android:
  - launchApp: {appId: org.example.library}
ios:
  - launchApp: {appId: org.example.Library}
