"""The TypeScript tools through which keyed shortcuts and trailheads run. Start at `stage.py`."""
