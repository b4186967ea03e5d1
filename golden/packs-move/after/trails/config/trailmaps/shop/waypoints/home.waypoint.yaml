id: shop/home
ios:
  required:
    - selector: {index: 0}  # the logo
