"""Find the names of twins in other files, and make them follow the merge.

Waypoints are named by the ends of edges and by `assertWaypoint`, edges by the calls of them, and
both by the lists of a `trailmap.yaml`.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence

from migrate.conversion import kind_of
from migrate.lineage import stem_of
from migrate.model.keyed import ASSERTIONS, ENDS_KEYS
from migrate.source import Document, Editor, Node, node_at
from migrate.upgrade.calls import find_call_lists

NewNames = Mapping[str, str]  # by the old name

# What stands under these top-level keys is data, even where it looks like a call.
_HOLDS_NO_CALLS = ("config", "parameters")


def rename_id(document: Document, new_id: str) -> Document:
    """Return the waypoint or edge with another id."""
    node = document.root["id"]
    editor = Editor(document)
    _rename_value(editor, node, {node.data: new_id})
    return editor.changed()


def rename_waypoints(document: Document, new_ids: NewNames) -> Document:
    """Return the trail or edge with the new ids wherever it names a waypoint."""
    editor = Editor(document)
    for node in _find_waypoint_names(document.root):
        _rename_value(editor, node, new_ids)
    return editor.changed()


def rename_tools(document: Document, new_ids: NewNames) -> Document:
    """Return the trail or edge with the new ids wherever it calls an edge."""
    editor = Editor(document)
    for call in _find_calls(document):
        if call.key and call.key in new_ids:
            editor.rename(call, new_ids[call.key])
        elif _is_legacy_trailhead(call, document):
            _rename_value(editor, call, new_ids)
    return editor.changed()


def rename_entries(trailmap: Document, new_ids: NewNames, new_paths: NewNames) -> Document:
    """Return the `trailmap.yaml` with each merged file or tool listed once, for all its twins."""
    new_names = dict(new_ids)
    merged = set(new_ids.values())
    # Rooted paths keep `relpath` from asking for the working directory.
    directory = "/" + posixpath.dirname(trailmap.path)
    for old_path, new_path in new_paths.items():
        old = posixpath.relpath(f"/{old_path}", directory)
        new = posixpath.relpath(f"/{new_path}", directory)
        new_names[old] = new
        new_names[f"./{old}"] = f"./{new}"
        merged.add(new)

    # Rename the items of every list first, and then remove those that have become equal.
    editor = Editor(trailmap)
    for node in _walk(trailmap.root):
        if node.key is None:
            _rename_value(editor, node, new_names)

    editor = Editor(editor.changed())
    for node in _walk(editor.document.root):
        if isinstance(node.data, list):
            _remove_repeats(editor, node, merged)
    return editor.changed()


def find_calls_by_classifier(document: Document) -> dict[str, list[str]]:
    """Return the names of the tools that a file calls, by the classifier they stand under.

    The calls of a legacy file stand under none, so they are given under the file's stem.
    """
    bodies = _find_keyed_bodies(document)
    calls: dict[str, list[str]] = {}
    for call in _find_calls(document):
        classifier = _find_enclosing_key(call, bodies) or stem_of(document.name)
        calls.setdefault(classifier, []).append(call.key or "")
    return calls


def _find_enclosing_key(call: Node, bodies: Sequence[Node]) -> str | None:
    """Return the key of the first of the bodies that holds the call."""
    for body in bodies:
        if body.key and body.start <= call.start < body.end:
            return body.key
    return None


def _is_legacy_trailhead(node: Node, document: Document) -> bool:
    """Return whether the node is a legacy `- trailhead: toolName`, whose value is the tool."""
    if node.key != "trailhead":
        return False
    return any(node in item.children for item in document.root.children)


def _find_keyed_bodies(document: Document) -> list[Node]:
    """Return the nodes whose key may be a classifier. The file need not be well-formed."""
    if kind_of(document.name) != "trails":
        return document.root.children
    bodies = []
    for calls in find_call_lists(document, turned_off=True):
        if calls.key:
            bodies.append(node_at(document, calls.place))
    return bodies


def _find_calls(document: Document) -> list[Node]:
    """Return each key that may be a call.

    That is the first key of any list item, since a tool's arguments may hold further calls; and
    the one call that a unified trailhead has for each classifier.
    """
    holders = [node for node in _walk(document.root) if node.key is None]  # the list items
    for calls in find_call_lists(document):
        if calls.place[0] == "trailhead" and isinstance(calls.data, dict):
            holders.append(node_at(document, calls.place))
    return [holder.children[0] for holder in holders if holder.children]


def _find_waypoint_names(root: Node) -> list[Node]:
    """Return the values that name a waypoint: an edge's ends, and the assertions' arguments."""
    names = []
    for ends in root.children:
        if ends.key not in ENDS_KEYS:
            continue
        for end in ends.children:
            if end.key in ("from", "to"):
                names.append(end)
            elif end.key == "toByPlatform":
                names += end.children
    for node in _walk(root):
        if node.key in ASSERTIONS and (waypoint := node.get("waypoint")):
            names.append(waypoint)
    return names


def _walk(node: Node) -> Iterator[Node]:
    """Yield every node below this one, except `config` and `parameters`, which hold no calls."""
    is_legacy_item = node.key is None and node.column == 0
    is_top = node.is_root or is_legacy_item
    for child in node.children:
        if is_top and child.key in _HOLDS_NO_CALLS:
            continue
        yield child
        yield from _walk(child)


def _rename_value(editor: Editor, node: Node, new_names: NewNames) -> None:
    """Give the node its new name, if its value is a text that has one."""
    old = node.data
    if isinstance(old, str) and new_names.get(old, old) != old:
        editor.set_value(node, new_names[old])


def _remove_repeats(editor: Editor, entries: Node, merged: Collection[str]) -> None:
    """Keep only the first entry for each merged name, and the comments of the others."""
    seen = set()
    for index, entry in enumerate(entries.children):
        if not isinstance(entry.data, str):
            continue
        name = entry.data.removeprefix("./")
        if name in seen and name in merged:
            editor.remove(entry)
            if comments := [*entry.above, *entry.comments]:
                editor.insert(entries, index, "\n".join(comments))
        seen.add(name)
