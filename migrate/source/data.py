"""Read values without trusting their type, and find the way back from a value to its node."""

from __future__ import annotations

from typing import Any

from migrate.findings import Refusal
from migrate.source.document import Document
from migrate.source.node import Node

Place = tuple[str | int, ...]  # the keys and indexes that lead from the root to a value


# Data of any type: the wrong one counts as empty


def mapping(value: Any) -> dict[str, Any]:
    """Return the value if it is a mapping, or else an empty one."""
    if isinstance(value, dict):
        return value
    return {}


def sequence(value: Any) -> list[Any]:
    """Return the value if it is a list, or else an empty one."""
    if isinstance(value, list):
        return value
    return []


def normalize_text(value: Any) -> str:
    """Return a scalar's text with single spaces, and "" for anything else."""
    if isinstance(value, str):
        return " ".join(value.split())
    return ""


def is_false(value: Any) -> bool:
    return isinstance(value, str) and value.lower() == "false"


def is_call_list(value: Any) -> bool:
    """Return whether the value is a list of mappings, each with a key."""
    return isinstance(value, list) and all(isinstance(call, dict) and call for call in value)


def node_at(document: Document, place: Place) -> Node:
    """Return the node at `place`, or the last one on the way that exists."""
    node = document.root
    for part in place:
        child = None
        if isinstance(part, str):
            child = node.get(part)
        elif part < len(sequence(node.data)):
            child = node.children[part]
        if child is None:
            break
        node = child
    return node


# Nodes that must be of one type: the wrong one is refused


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
