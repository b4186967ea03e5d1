id: shop/cart
# From cart.waypoint.yaml: platform: ios  # phones only
# From cart.waypoint.yaml:
#   tags:
#     - checkout
ios:
  required:
    - text: Cart
