id: cafe
target:
  platforms:
    android: {}
    ios: {}
  tools:
    - cafe_openMenu
waypoints:
  - waypoints/menu.waypoint.yaml
  # the newer app
