"""Root keys of a flat waypoint or edge that have no place beside classifiers."""

from __future__ import annotations

from collections.abc import Sequence

from migrate.conversion import Options
from migrate.ledger import Ledger
from migrate.merge.text.remarks import kept
from migrate.model.edge import Edge
from migrate.model.platform import PLATFORM_KEYS, is_classifier
from migrate.model.waypoint import Waypoint
from migrate.source import Document, Editor, Node


def of_waypoint(waypoint: Waypoint) -> list[Node]:
    """The root keys of a waypoint that have no place beside classifiers.

    Trailblaze would read each as a classifier, and reject it for holding no block.
    """
    others = [key for key in waypoint.blocks.values() if not isinstance(key.data, dict)]
    return [waypoint.platforms, *others] if waypoint.platforms else others


def of_edge(edge: Edge, options: Options) -> list[Node]:
    """The root keys of an edge that have no place beside classifiers.

    Each names the platform, or is named like a body and is none. A keyed file keeps its own.
    """
    header = edge.header if edge.is_legacy else []
    return [k for k in header if k.key in PLATFORM_KEYS or is_classifier(k.key or "", options)]


def report(misplaced: Sequence[Node], ledger: Ledger) -> None:
    for node in misplaced:
        message = f"`{node.key}` would be read as a classifier, so it is {ledger.fate}."
        if node.key in PLATFORM_KEYS:
            message += " The classifier keys say the platform now."
        ledger.warn(node, "kept-as-comment", message)


def commented(document: Document, misplaced: Sequence[Node]) -> Document:
    """The document with these root keys as comments.

    `misplaced` may be those of an earlier text of the document.
    """
    editor = Editor(document)
    for node in (document.root[key.key or ""] for key in misplaced):
        editor.replace(node, "\n".join(kept([(document.name, node.text())])))
    return document.changed(editor.result())
