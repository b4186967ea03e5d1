"""These names have moved: import them from `migrate.source`."""

from migrate.source import explicit_key, is_spaced, layout_of

__all__ = [
    "explicit_key",
    "is_spaced",
    "layout_of",
]
