"""What a `trailmap.yaml` says about the files below it."""

from __future__ import annotations

from migrate.findings import Refusal
from migrate.source import mapping, read, text_of


def platforms_of(content: bytes) -> tuple[str, ...]:
    """Return the app's platforms, in lower case. A trailmap that cannot be read gives none."""
    try:
        target = read("trailmap.yaml", content).root.get("target")
        platforms = target and target.get("platforms")
        if platforms is None:
            return ()
        # They are the keys of a mapping, or the items of a list.
        names = [entry.key or text_of(entry) for entry in platforms.children]
    except Refusal:
        return ()
    return tuple(sorted({name.lower() for name in names}))


def has_target(content: bytes) -> bool:
    """Return whether the trailmap is an app's, and not only a library of tools."""
    try:
        return isinstance(mapping(read("trailmap.yaml", content).data).get("target"), dict)
    except Refusal:
        return False
