"""What a `trailmap.yaml` says about the files below it."""

from __future__ import annotations

from migrate.findings import Refusal
from migrate.model import shape
from migrate.model.platform import PLATFORM_SPELLINGS
from migrate.source import read


def platforms_of(content: bytes) -> tuple[str, ...]:
    """The app's platforms. A trailmap that cannot be read is no evidence, and gives none."""
    try:
        target = read("trailmap.yaml", content).root.get("target")
        listed = target and target.get("platforms")
        names = [entry.key or shape.text(entry) for entry in listed.children] if listed else []
    except Refusal:
        return ()
    return tuple(sorted({PLATFORM_SPELLINGS.get(name.lower(), name.lower()) for name in names}))
