packs:
  - packs/shop/pack.yaml
