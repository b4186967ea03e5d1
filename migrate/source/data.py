"""Plain data, read without trusting its shape, and the way back from it to a line."""

from __future__ import annotations

from typing import Any

from migrate.source import Document, Node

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
