"""The way back: unified trails to legacy files, keyed waypoints and edges to flat ones."""
