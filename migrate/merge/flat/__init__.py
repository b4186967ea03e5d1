"""Key the flat bodies of waypoints, shortcuts and trailheads by classifier."""
