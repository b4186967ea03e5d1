"""Unify the waypoints and edges of an app that was mapped once per platform."""
