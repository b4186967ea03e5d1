"""Read a waypoint, a shortcut or a trailhead. Each is a header, and bodies by classifier.

    id: shop/cart            # header
    ios:                     # body of a waypoint: a block that says how to recognise the screen
      required: [...]

    id: shop_openCart        # header
    shortcut: {from: shop/home, to: shop/cart}
    ios:                     # body of an edge (a shortcut or a trailhead): a list of tool calls
      - tapOn: {...}

A legacy file is flat: it has one body with no classifier, at its root.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from migrate.conversion import Kind, kind_of
from migrate.source import Document, Editor, Node, detect_indentation, entries_of, items_of, text_of

WAYPOINT_HEADER_KEYS = ("id", "description", "route")
FLAT_KEYS = ("required", "forbidden")  # the body of a flat waypoint
BLOCK_FIELDS = (*FLAT_KEYS, "route", "example")  # the body of a keyed waypoint
ASSERTIONS = ("assertWaypoint", "postcondition")  # the keys whose `waypoint` is an id

ENDS_KEYS = ("shortcut", "trailhead")  # the block that says where an edge leads
FLAG_KEYS = ("surface_to_llm", "is_recordable", "requires_host", "is_verification")
TOOL_KEYS = ("description", "parameters", *FLAG_KEYS)  # they describe the edge as a tool
EDGE_HEADER_KEYS = ("id", *ENDS_KEYS, *TOOL_KEYS, "class", "recordable")


@dataclass(frozen=True, eq=False)
class KeyedFile:
    """A waypoint or an edge, whether it is flat or keyed by classifier."""

    document: Document
    kind: Kind
    id: str
    # The root keys of a flat body: `required` and `forbidden`, or `tools`.
    flat: list[Node]
    # The well-formed bodies, by classifier.
    bodies: dict[str, Node]
    # Every root key that Trailblaze takes for a classifier. In a waypoint that is any key it
    # does not know, so these may be more than `bodies`.
    classifier_keys: dict[str, Node]

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def is_waypoint(self) -> bool:
        return self.kind == "waypoints"

    @property
    def header(self) -> list[Node]:
        """The root keys that belong to no body."""
        root_keys = self.document.root.children
        return [key for key in root_keys if key not in self.flat and key.key not in self.bodies]

    @property
    def id_node(self) -> Node:
        """The node at which to report a finding about the whole file."""
        return self.document.root.get("id") or self.document.root

    @property
    def has_class(self) -> bool:
        """Whether it is an edge that names a `class`, which runs in place of any body."""
        return not self.is_waypoint and bool(self.document.data.get("class"))

    @property
    def is_legacy(self) -> bool:
        """Whether `convert` has something to migrate: a flat body, or a waypoint's `platforms`."""
        if self.is_waypoint:
            return bool(self.flat) or "platforms" in self.document.data
        return bool(self.flat) and not self.has_class

    @property
    def is_keyed(self) -> bool:
        """Whether its bodies by classifier, and nothing else, say what a device does."""
        return bool(self.bodies) and not self.is_legacy and not self.has_class

    @property
    def ends(self) -> Node | None:
        """An edge's `shortcut:` or `trailhead:` block."""
        if self.is_waypoint:
            return None
        return self.document.root.get("shortcut") or self.document.root.get("trailhead")

    def end(self, key: str) -> str:
        """Return an edge's `from`, `to` or `variant`, or "" if it has none."""
        if self.ends is None:
            return ""
        return text_of(self.ends.get(key))


def read_keyed_file(document: Document) -> KeyedFile:
    """Read a waypoint or an edge. The file's name says which it is.

    Raises Refusal if the file, its id, its flat lists or its ends have the wrong shape.
    """
    kind = kind_of(document.name) or "shortcuts"
    if kind == "waypoints":
        return _read_waypoint(document)
    return _read_edge(document, kind)


def body_keys(root: dict[str, Any]) -> list[str]:
    """Return the root keys of an edge that are classifiers: those that hold a list of calls."""
    keys = []
    for key, value in root.items():
        if key in EDGE_HEADER_KEYS or key in ("tools", "platforms"):
            continue
        # An empty call, as in `ios: [{}]`, makes a faulty body, which must be reported as one.
        if isinstance(value, list) and all(isinstance(call, dict) for call in value):
            keys.append(key)
    return keys


def _read_waypoint(document: Document) -> KeyedFile:
    flat = []
    classifier_keys = {}
    for node in entries_of(document.root):
        if node.key in FLAT_KEYS:
            items_of(node)  # refuses what is no list
            flat.append(node)
        elif node.key not in WAYPOINT_HEADER_KEYS and node.key != "platforms":
            classifier_keys[node.key or ""] = node
    bodies = {key: node for key, node in classifier_keys.items() if _is_block(node)}
    id_ = text_of(document.root.get("id"))
    return KeyedFile(document, "waypoints", id_, flat, bodies, classifier_keys)


def _is_block(node: Node) -> bool:
    """Return whether this is a waypoint's body, and no mapping that a newer Trailblaze added."""
    if not isinstance(node.data, dict):
        return False
    return not node.data or any(field in node.data for field in BLOCK_FIELDS)


def _read_edge(document: Document, kind: Kind) -> KeyedFile:
    root = document.root
    entries_of(root)  # refuses what is no mapping
    for end in entries_of(root.get("shortcut") or root.get("trailhead")):
        if end.key in ("from", "to"):
            text_of(end)  # refuses what is no text
    flat = []
    if document.data.get("tools") is not None:
        flat.append(root["tools"])
    bodies = {key: root[key] for key in body_keys(document.data)}
    return KeyedFile(document, kind, text_of(root.get("id")), flat, bodies, bodies)


# The two places of an edge's `description`, `parameters` and flags.
#
# Up to August 2026, Trailblaze skips a file that has them at its root without a `tools:` body, and
# the graph loses the edge. It ignores them in the block of the ends, so there they do no harm:
#
#     description: Open the cart.        shortcut:
#     shortcut:                    ->      from: shop/home
#       from: shop/home                    to: shop/cart
#       to: shop/cart                      description: Open the cart.


def find_tool_key(edge: KeyedFile, key: str) -> Node | None:
    """Return one of the `TOOL_KEYS`, from the root or else from a keyed edge's block."""
    node = edge.document.root.get(key)
    if node is None and edge.is_keyed and edge.ends is not None:
        return edge.ends.get(key)
    return node


def list_keys_to_nest(edge: KeyedFile) -> list[Node]:
    """Return the root keys that make Trailblaze skip a keyed edge. `parameters: []` does not."""
    if edge.ends is None or not edge.ends.children:
        return []
    return [node for node in edge.header if node.key in TOOL_KEYS and node.data not in (None, [])]


def nest_tool_keys(edge: KeyedFile) -> Document:
    """Return the edge with those keys in its block. Raises Refusal if it cannot be read back."""
    document = edge.document
    editor = Editor(document, detect_indentation(document.root))
    for node in list_keys_to_nest(edge):
        assert edge.ends is not None and node.key is not None
        if node is document.root.children[0]:  # the comments above it head the whole file
            editor.splice(node.start - node.column, node.line_end + 1, "")
            editor.insert(edge.ends, None, node.text())
        else:
            editor.remove(node)
            editor.insert(edge.ends, None, node.block())
    return editor.changed()


def hoist_tool_keys(edge: KeyedFile) -> Document:
    """Return the edge with the keys back at its root, as a flat file has them. Raises Refusal."""
    document = edge.document
    if not edge.is_keyed or edge.ends is None:
        return document
    editor = Editor(document, detect_indentation(document.root))
    position = document.root.children.index(edge.ends)
    for node in edge.ends.children:
        if node.key not in TOOL_KEYS or node.key in document.data:
            continue
        editor.remove(node)
        if node.key == "description":
            editor.insert(document.root, position, node.block())
        else:
            editor.insert(document.root, position + 1, node.block())
    return editor.changed()
