"""These names have moved: import them from `migrate.source`."""

from migrate.source import Content, Read, read_all, readable

__all__ = [
    "Content",
    "Read",
    "read_all",
    "readable",
]
