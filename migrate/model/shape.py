"""Checks on the shape of a node, each refusing with what was expected there."""

from __future__ import annotations

from migrate.source import Node


def _name(node: Node) -> str:
    return f"`{node.key}`" if node.key else "The file" if node.column < 0 else "This item"


def entries(node: Node | None) -> list[Node]:
    """The keys of a mapping. A missing or empty value has none."""
    if node is None or node.data is None:
        return []
    if not isinstance(node.data, dict):
        raise node.refusal("invalid-shape", f"{_name(node)} must be a mapping. Write `key: value`.")
    return node.children


def items(node: Node | None) -> list[Node]:
    """The items of a list. A missing or empty value has none."""
    if node is None or node.data is None:
        return []
    if not isinstance(node.data, list):
        raise node.refusal(
            "invalid-shape", f"{_name(node)} must be a list. Start each item with `-`."
        )
    return node.children


def text(node: Node | None) -> str:
    """The text of a scalar. A missing or empty value is ""."""
    if node is None or node.data is None:
        return ""
    if not isinstance(node.data, str):
        cause = f"{_name(node)} must be text. Quote it if it has a colon or starts with a bracket."
        raise node.refusal("invalid-shape", cause)
    return str(node.data)


def is_false(node: Node | None) -> bool:
    return text(node).lower() == "false"
