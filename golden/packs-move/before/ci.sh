ls trails/config/packs/shop/waypoints
