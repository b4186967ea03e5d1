id: shop/home
ios:
  required:
    - text: Home
# From home.waypoint.yaml: driver: IOS_HOST
