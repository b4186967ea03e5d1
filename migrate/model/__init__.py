"""Trails, waypoints and edges, with their legacy and unified readers."""
