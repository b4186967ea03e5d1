"""These names have moved: import them from `migrate.source`."""

from migrate.source import Comment

__all__ = [
    "Comment",
]
