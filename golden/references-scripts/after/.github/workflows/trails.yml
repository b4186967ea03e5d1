on:
  push:
    paths:
      - 'trails/shop/**/trail.yaml'
