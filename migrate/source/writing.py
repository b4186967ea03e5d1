"""These names have moved: import them from `migrate.source`."""

from migrate.source import takes_blank_lines

__all__ = [
    "takes_blank_lines",
]
