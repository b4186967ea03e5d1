# Run with the smoke suite before a release.
config:
  target: shop
  title: Pay
  priority: 1
  tags: [smoke, release]
  metadata: {owner: shop}

trail:
  # TODO: log out afterwards
  - step: Pay
    recording:
      ios:
        - tapOnPoint: {x: 1, y: 2}

# From blaze.yaml: - step: Log out
