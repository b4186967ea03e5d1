"""Make endpoints, tool calls, `assertWaypoint` and `trailmap.yaml` follow the twins."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Mapping

from migrate.model.waypoint import ASSERTIONS
from migrate.source import Document, Edit, Editor, Node, edited, scalar
from migrate.twins.twin import ENDS_KEYS

NewNames = Mapping[str, str]

_HOLDS_NO_CALLS = ("config", "parameters")


def with_id(document: Document, new: str) -> Document:
    node = document.root["id"]
    return _edited(document, _value_edit(node, {str(node.data): new}))


def with_waypoints(document: Document, renames: NewNames) -> Document:
    """A trail or an edge that names the new waypoint ids."""
    names = [*_endpoints(document.root), *_asserted(document.root)]
    return _edited(document, (edit for node in names for edit in _value_edit(node, renames)))


def with_tools(document: Document, renames: NewNames) -> Document:
    """A trail or an edge that calls the new edge ids."""
    return _edited(document, _call_edits(document.root, renames))


def with_entries(trailmap: Document, ids: NewNames, moves: NewNames) -> Document:
    """A `trailmap.yaml` that lists each merged file or tool once, in place of its twins."""
    directory = posixpath.dirname(trailmap.path) or "."
    renames, merged = dict(ids), set(ids.values())
    for old, new in moves.items():
        old, new = (posixpath.relpath(f"/{path}", f"/{directory}") for path in (old, new))
        renames |= {old: new, f"./{old}": f"./{new}"}
        merged.add(new)
    entries = (node for node in _descendants(trailmap.root) if node.key is None)
    renamed = _edited(trailmap, (edit for node in entries for edit in _value_edit(node, renames)))
    editor = Editor(renamed)
    for parent in (node for node in _descendants(renamed.root) if isinstance(node.data, list)):
        listed = set()
        for at, entry in enumerate(parent.children):
            name = entry.data.removeprefix("./") if isinstance(entry.data, str) else None
            if name in listed and name in merged:
                editor.remove(entry)
                if comments := [*entry.above, *entry.comments]:
                    editor.insert(parent, at, "\n".join(comments))
            listed.add(name)
    return trailmap.changed(editor.result())


def _descendants(node: Node) -> Iterator[Node]:
    for child in node.children:
        if child.key not in _HOLDS_NO_CALLS or not _is_top(node):
            yield child
            yield from _descendants(child)


def _is_top(node: Node) -> bool:
    """The root, or an item of a legacy trail's root list."""
    return node.column < 0 or (node.key is None and node.column == 0)


def _endpoints(root: Node) -> Iterator[Node]:
    for ends in filter(None, map(root.get, ENDS_KEYS)):
        for end in ends.children:
            if end.key in ("from", "to"):
                yield end
            elif end.key == "toByPlatform":
                yield from end.children


def _asserted(root: Node) -> Iterator[Node]:
    for node in _descendants(root):
        if node.key in ASSERTIONS and (waypoint := node.get("waypoint")):
            yield waypoint


def calls_in(root: Node) -> Iterator[Node]:
    """Each list item's first key, at any depth, and each call of a unified trailhead."""
    head = root.get("trailhead")
    recording = head and head.get("recording")
    items = (node for node in _descendants(root) if node.key is None)
    for holder in (*items, *(recording.children if recording else ())):
        yield from holder.children[:1]


def _call_edits(root: Node, renames: NewNames) -> Iterator[Edit]:
    for call in calls_in(root):
        if call.key and call.key in renames:
            yield call.renamed(renames[call.key])
        elif call.key == "trailhead" and any(call in item.children for item in root.children):
            yield from _value_edit(call, renames)  # the legacy `- trailhead: toolName`


def _value_edit(node: Node, renames: NewNames) -> list[Edit]:
    """The new value, in the quotes of the old one."""
    old = node.data
    if not isinstance(old, str) or renames.get(old, old) == old:
        return []
    spelled, new = node.value_text(), renames[old]
    text = spelled.replace(old, new) if old in spelled else scalar(new)
    return [(node.end - len(spelled), node.end, text)]


def _edited(document: Document, edits: Iterable[Edit]) -> Document:
    return document.changed(edited(document.text, edits))
