"""Plain data, read without trusting its shape, and the way back from it to a line."""

from __future__ import annotations

from typing import Any

from migrate.findings import Refusal
from migrate.source.document import Document
from migrate.source.node import Node

Place = tuple[str | int, ...]  # the keys and indexes that lead from the root to a value


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def words(value: Any) -> str:
    """A scalar's text with single spaces; "" for anything else."""
    return " ".join(value.split()) if isinstance(value, str) else ""


def is_false(value: Any) -> bool:
    return isinstance(value, str) and value.lower() == "false"


def is_call_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(call, dict) and call for call in value)


def node_at(document: Document, place: Place) -> Node:
    """The node at `place`, or the last one on the way that exists."""
    node = document.root
    for part in place:
        if isinstance(part, str):
            child = node.get(part)
        else:
            child = node.children[part] if part < len(sequence(node.data)) else None
        if child is None:
            break
        node = child
    return node


def entries_of(node: Node | None) -> list[Node]:
    """Return the keys of a mapping; none if it is missing or empty. Refuse any other value."""
    if node is None or node.data is None:
        return []
    if not isinstance(node.data, dict):
        raise _refuse_type(node, "a mapping. Write `key: value`.")
    return node.children


def items_of(node: Node | None) -> list[Node]:
    """Return the items of a list; none if it is missing or empty. Refuse any other value."""
    if node is None or node.data is None:
        return []
    if not isinstance(node.data, list):
        raise _refuse_type(node, "a list. Start each item with `-`.")
    return node.children


def text_of(node: Node | None) -> str:
    """Return the text of a scalar; "" if it is missing or empty. Refuse any other value."""
    if node is None or node.data is None:
        return ""
    if not isinstance(node.data, str):
        raise _refuse_type(node, "text. Quote it if it has a colon or starts with a bracket.")
    return str(node.data)


def _refuse_type(node: Node, expected: str) -> Refusal:
    if node.key:
        subject = f"`{node.key}`"
    elif node.is_root:
        subject = "The file"
    else:
        subject = "This item"
    return node.refusal("invalid-shape", f"{subject} must be {expected}")
