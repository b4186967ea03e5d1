id: cafe
target:
  platforms:
    android: {}
    ios: {}
waypoints:
  - waypoints/android/menu.waypoint.yaml
  - waypoints/ios/menu.waypoint.yaml # the newer app
