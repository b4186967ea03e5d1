- config:
    target: cafe
- prompts:
    - step: Open the menu
      recording:
        tools:
          - cafe_ios_openMenu: {}
          - assertWaypoint: {waypoint: cafe/ios/menu}
