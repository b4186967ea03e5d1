"""What a `trailmap.yaml` says about the files below it."""

from __future__ import annotations

from migrate.findings import Refusal
from migrate.model import shape
from migrate.source import read


def platforms_of(content: bytes) -> tuple[str, ...]:
    """The app's platforms as it spells them. A trailmap that cannot be read gives none."""
    try:
        target = read("trailmap.yaml", content).root.get("target")
        listed = target and target.get("platforms")
        names = [entry.key or shape.text(entry) for entry in listed.children] if listed else []
    except Refusal:
        return ()
    return tuple(sorted({name.lower() for name in names}))
