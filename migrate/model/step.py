"""Old names, until their importers use `migrate.model.trail`."""

from migrate.model.trail import DEFAULT_TRAILHEAD_TEXT, Step

__all__ = ["DEFAULT_TRAILHEAD_TEXT", "Step"]
