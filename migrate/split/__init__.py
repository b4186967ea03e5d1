"""The way back: unified trails to legacy files, and keyed waypoints and edges to flat ones."""
