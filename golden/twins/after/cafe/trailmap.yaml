id: cafe
target:
  platforms:
    android: {}
    ios: {}
waypoints:
  - waypoints/menu.waypoint.yaml
  # the newer app
