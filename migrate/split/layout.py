"""Putting moved text together again."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from migrate.source import Node, indent


def lines(parts: Iterable[str]) -> str:
    return "\n".join(parts)


def section(key: str, body: Iterable[str], opening: tuple[str, ...] = ()) -> str:
    """`key:` with the comment of its line, above the indented `body`."""
    head = " ".join((f"{key}:", *opening[:1]))
    return f"{head}\n{indent(lines((*opening[1:], *body)), 2)}"


def remarks_of(node: Node) -> list[str]:
    """Every comment of a node that is itself left out."""
    return [*node.above, *node.comments]


def shared_remarks(keyed: Node, owned: Collection[Node]) -> list[str]:
    """The comments of a map by classifier that belong to none of the entries in `owned`."""
    if not keyed.children:
        return remarks_of(keyed)
    idle = (line for entry in keyed.children if entry not in owned for line in remarks_of(entry))
    return [*keyed.above, *keyed.opening, *idle, *keyed.closing]
