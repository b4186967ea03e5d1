"""A keyed waypoint or edge, seen as one that may have a twin on another platform."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from migrate.conversion import Kind, kind_of
from migrate.lineage import Lineage
from migrate.model.edge import read_edge
from migrate.model.waypoint import HEADER_KEYS, read_waypoint
from migrate.source import Document, Node
from migrate.twins.names import platform_words, without_part, without_word

ENDS_KEYS = ("shortcut", "trailhead")


@dataclass(frozen=True, eq=False)
class Twin:
    """A waypoint or an edge that may have a twin on another platform.

    `bodies` are its blocks or tool lists by classifier. A flat file has none.
    """

    kind: Kind
    document: Document
    id: str
    bodies: dict[str, Node]

    @classmethod
    def read(cls, document: Document) -> Twin:
        """Read a waypoint or an edge. Raises Refusal if the file is no waypoint or edge."""
        kind = kind_of(document.name) or "shortcuts"
        if kind == "waypoints":
            waypoint = read_waypoint(document)
            blocks = {} if waypoint.is_legacy else waypoint.known_blocks
            return cls(kind, document, waypoint.id, blocks)
        edge = read_edge(document)
        is_keyed = not edge.flat and not document.data.get("class")
        return cls(kind, document, edge.id, edge.bodies if is_keyed else {})

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def header(self) -> list[Node]:
        return [node for node in self.document.root.children if node.key not in self.bodies]

    @property
    def settings(self) -> dict[str, Any]:
        """What one file can say only once, such as `parameters`."""
        return {
            node.key or "": node.data
            for node in self.header
            if node.data and node.key not in (*HEADER_KEYS, *ENDS_KEYS)
        }

    @property
    def header_comments(self) -> list[str]:
        """Every comment that does not belong to one of the bodies."""
        inside = (line for node in self.header for line in (*node.above, *node.comments))
        return list(filter(None, (*inside, *self.document.root.closing)))

    def shared_id(self, lineage: Lineage) -> str:
        neutral = without_part if self.kind == "waypoints" else without_word
        return neutral(self.id, platform_words(self.bodies, lineage))

    def holds(self, other: Twin) -> bool:
        """Whether `other` was merged into this already, by a run that was then interrupted."""
        said = [comment.text.lstrip("# ") for comment in other.document.source.comments]
        if description := other.document.root.get("description"):
            said += description.value_text().split()
        return (
            len(other.bodies) < len(self.bodies)
            and all(text in self.document.text for text in said)
            and all(self._effect(key) == other._effect(key) for key in other.bodies)
        )

    def _effect(self, classifier: str) -> Any:
        """A body's data. A block has the root's route unless it has its own."""
        root = self.document.data
        body = root.get(classifier)
        return {"route": root.get("route"), **body} if isinstance(body, dict) else body
