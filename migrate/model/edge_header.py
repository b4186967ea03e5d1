"""The two places of an edge's `description`, `parameters` and flags.

Up to August 2026, Trailblaze skips a file that has them at its root without a `tools:` body, and
the graph loses the edge. It ignores them in the block of the ends, so there they do no harm:

    description: Open the cart.        shortcut:
    shortcut:                    ->      from: shop/home
      from: shop/home                    to: shop/cart
      to: shop/cart                      description: Open the cart.
"""

from __future__ import annotations

from migrate.model.keyed import TOOL_KEYS, KeyedFile
from migrate.source import Document, Editor, Node, detect_indentation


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
