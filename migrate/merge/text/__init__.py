"""The text of a merged trail, sliced from its sources."""
