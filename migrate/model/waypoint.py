"""Read a waypoint, flat or keyed by classifier."""

from __future__ import annotations

from dataclasses import dataclass

from migrate.model import shape
from migrate.source import Document, Node

HEADER_KEYS = ("id", "description", "route")
FLAT_KEYS = ("required", "forbidden")
BLOCK_FIELDS = (*FLAT_KEYS, "route", "example")
ASSERTIONS = ("assertWaypoint", "postcondition")  # the keys whose `waypoint` is an id


@dataclass(frozen=True, eq=False)
class Waypoint:
    document: Document
    id: str
    flat: list[Node]  # a legacy file's `required` and `forbidden`
    platforms: Node | None  # a legacy file's root `platforms`
    blocks: dict[str, Node]  # by classifier

    @property
    def is_legacy(self) -> bool:
        return bool(self.flat or self.platforms)

    @property
    def known_blocks(self) -> dict[str, Node]:
        """`blocks` without the root keys that hold something else, which may be newer."""
        return {
            key: block
            for key, block in self.blocks.items()
            if isinstance(block.data, dict) and (not block.data or block.data.keys() & BLOCK_FIELDS)
        }


def read_waypoint(document: Document) -> Waypoint:
    """Read a waypoint.

    Raises Refusal if the file is not a mapping, or its flat lists are no lists.
    """
    root = document.root
    keys = shape.entries(root)
    flat = [key for key in keys if key.key in FLAT_KEYS]
    for key in flat:
        shape.items(key)
    known = (*HEADER_KEYS, *FLAT_KEYS, "platforms")
    blocks = {key.key or "": key for key in keys if key.key not in known}
    return Waypoint(document, shape.text(root.get("id")), flat, root.get("platforms"), blocks)
