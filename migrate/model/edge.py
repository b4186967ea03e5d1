"""Read a shortcut or a trailhead: an edge between waypoints, flat or keyed by classifier."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from migrate.model import shape
from migrate.source import Document, Node

HEADER_KEYS = (
    "id",
    "description",
    "shortcut",
    "trailhead",
    "parameters",
    "class",
    "surface_to_llm",
    "is_recordable",
    "requires_host",
    "is_verification",
    "recordable",
)


@dataclass(frozen=True, eq=False)
class Edge:
    document: Document
    id: str
    ends: Node | None  # the `shortcut:` or `trailhead:` block
    flat: Node | None  # a legacy file's `tools`
    bodies: dict[str, Node]  # tool lists by classifier

    @property
    def is_legacy(self) -> bool:
        """Whether it has a flat body to migrate.

        A file with `class`, or with no body, has nothing to migrate.
        """
        return self.flat is not None and not self.document.data.get("class")

    @property
    def header(self) -> list[Node]:
        keys = self.document.root.children
        return [key for key in keys if key is not self.flat and key.key not in self.bodies]

    def end(self, key: str) -> str:
        """`from`, `to` or `variant`; "" if it has none."""
        return shape.text(self.ends and self.ends.get(key))


def body_keys(root: dict[str, Any]) -> list[str]:
    """The root keys that are classifiers, each with its list of calls."""
    return [
        key
        for key, value in root.items()
        if isinstance(value, list)
        and key not in (*HEADER_KEYS, "tools", "platforms")
        and all(isinstance(call, dict) for call in value)
    ]


def read_edge(document: Document) -> Edge:
    """Read a shortcut or a trailhead.

    Raises Refusal if the file, its `shortcut:` or `trailhead:`, or an end has another shape.
    """
    root = document.root
    shape.entries(root)
    ends = root.get("shortcut") or root.get("trailhead")
    for end in shape.entries(ends):
        if end.key in ("from", "to"):
            shape.text(end)
    flat = root.get("tools")
    bodies = {key: root[key] for key in body_keys(document.data)}
    has_body = flat is not None and flat.data is not None
    return Edge(document, shape.text(root.get("id")), ends, flat if has_body else None, bodies)
