id: shop/home
required:
  - text: Home
driver: IOS_HOST
