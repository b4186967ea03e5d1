on:
  push:
    paths:
      - 'trails/shop/**/android.trail.yaml'
      - 'trails/shop/**/ios.trail.yaml'
