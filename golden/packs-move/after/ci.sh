ls trails/config/trailmaps/shop/waypoints
