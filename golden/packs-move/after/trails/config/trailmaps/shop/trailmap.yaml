# The customer app.
id: shop
target:
  display_name: Shop
  system_prompt: Prices are in euros.
  platforms:
    ios: {}
waypoints:
  - waypoints/home.waypoint.yaml
