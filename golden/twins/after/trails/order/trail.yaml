config:
  target: cafe

trail:
  - step: Open the menu
    recording:
      android:
        - cafe_openMenu: {}
        - assertWaypoint: {waypoint: cafe/menu}
      ios:
        - cafe_openMenu: {}
        - assertWaypoint: {waypoint: cafe/menu}
