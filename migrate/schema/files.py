"""Pick a file's description, and add the faults that lie in its text and not in its data."""

from __future__ import annotations

from collections.abc import Iterator

from migrate.conversion import kind_of
from migrate.findings import Finding, finding
from migrate.model.edge import body_keys
from migrate.model.unified import is_early
from migrate.model.waypoint import FLAT_KEYS
from migrate.schema.edges import edge_shape
from migrate.schema.legacy import LEGACY_TRAIL
from migrate.schema.unified import EARLY_TRAIL, UNIFIED_TRAIL
from migrate.schema.walker import Faults, walk
from migrate.schema.waypoints import waypoint_shape
from migrate.source import Document, Flaw
from migrate.source.data import mapping, node_at

MAX_CODE_POINTS = 3 * 2**20


def faults_of(document: Document, *, as_source: bool = False) -> Faults:
    """Where the file departs from its format.

    The file's name says what it should hold. A source may be in a format that is converted.
    """
    data, kind = document.data, kind_of(document.name) or "trails"
    root = mapping(data)
    if kind == "waypoints":
        is_flat = as_source and not root.keys().isdisjoint((*FLAT_KEYS, "platforms"))
        return walk(waypoint_shape(flat=is_flat), data, templates=False)
    if kind != "trails":
        return walk(edge_shape(kind, root), data, templates=False)
    if as_source and isinstance(data, list):
        return walk(LEGACY_TRAIL, data, templates=True)
    shape = EARLY_TRAIL if as_source and is_early(document) else UNIFIED_TRAIL
    faults = walk(shape, data, templates=True)
    if root.get("trail") and "\ntrail:" not in document.text and document.root["trail"].column:
        faults.rejected.append((("trail",), "`trail:` does not start at column 0. Move it there."))
    return faults


def invalid(document: Document, faults: Faults) -> list[Finding]:
    return [node_at(document, at).finding("invalid-shape", cause) for at, cause in faults.rejected]


def oversize(document: Document) -> str | None:
    """By how much the file, as it is saved, is past what Trailblaze reads."""
    size = len(document.text)
    if size > MAX_CODE_POINTS // 2:
        size = len(document.saved(document.text))
    if size <= MAX_CODE_POINTS:
        return None
    return f"{size:,} characters, and Trailblaze reads at most {MAX_CODE_POINTS:,}"


def flaws(document: Document, *, only_tags: bool = False) -> Iterator[Finding]:
    """A byte order mark, each tab between tokens, and the tags that do harm."""
    for flaw in document.flaws:
        if _is_harmful(flaw, document) if flaw.kind == "tag" else not only_tags:
            yield finding("invalid-yaml", document.path, flaw.line, flaw.message, flaw.column)


def _keys_around(flaw: Flaw, document: Document) -> list[str]:
    """The keys that lead from the root to a tag."""
    keys, node = [], document.root
    while inner := [child for child in node.children if child.start <= flaw.start]:
        node = inner[-1]
        keys += [node.key] if node.key else []
    return keys


def _is_harmful(tag: Flaw, document: Document) -> bool:
    """A tag is rejected in a unified step, and garbles a tool's argument. Elsewhere it loads."""
    keys, root = _keys_around(tag, document), document.data
    if isinstance(root, list):
        return "tools" in keys[:-1] or "maestro" in keys or "postcondition" in keys[:-1]
    if kind_of(document.name) in ("shortcuts", "trailheads"):
        return any(key in ("tools", *body_keys(mapping(root))) for key in keys[:1])
    return kind_of(document.name) != "waypoints" and keys[:1] in (["trail"], ["trailhead"])
