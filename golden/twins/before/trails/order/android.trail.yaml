- config:
    target: cafe
- prompts:
    - step: Open the menu
      recording:
        tools:
          - cafe_android_openMenu: {}
          - assertWaypoint: {waypoint: cafe/android/menu}
