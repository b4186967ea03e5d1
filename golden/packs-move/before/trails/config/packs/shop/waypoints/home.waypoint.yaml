id: shop/home
required:
  - selector: {index: 0}  # the logo
