"""Old names, until their importers use `migrate.model.trail` and `migrate.model.reader`."""

from migrate.model.reader import read_trail as read_legacy
from migrate.model.trail import Trail as LegacyTrail
from migrate.model.trail import is_legacy

__all__ = ["LegacyTrail", "is_legacy", "read_legacy"]
