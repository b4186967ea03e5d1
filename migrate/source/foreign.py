"""Read the YAML or JSON of other tools, which may have the anchors that Trailblaze rejects."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from migrate.source.parsers import parse


@dataclass(eq=False)
class ForeignNode:
    """A value with its place. A scalar has `text`, a list `items`, and a mapping `entries`.

    `style` is a scalar's quote, `|` or `>`, or "" for a plain one. `start` and `end` include it.
    """

    start: int
    end: int
    text: str | None = None
    style: str = ""
    items: list[ForeignNode] = field(default_factory=list)
    entries: list[tuple[ForeignNode, ForeignNode]] = field(default_factory=list)

    def get(self, *keys: str) -> ForeignNode | None:
        """Return the value below these keys, if there is one."""
        if not keys:
            return self
        for key, value in self.entries:
            if key.text == keys[0]:
                return value.get(*keys[1:])
        return None


def read_foreign(text: str) -> ForeignNode | None:
    """Return the root of a text, or None if it is not one YAML document."""
    try:
        root, _ = parse(text)
    except Exception:  # the parsers raise many kinds, and the caller reads it as plain text
        return None
    if root is None:
        return None
    return _convert(root, {})


def _convert(raw: Any, converted: dict[int, ForeignNode]) -> ForeignNode:
    """Return one of the parser's nodes as a `ForeignNode`.

    An alias gives the same node as its anchor. Inside that anchor it gives an empty node, so that
    the result has no cycle.
    """
    if id(raw) in converted:
        return converted[id(raw)]
    start, end = raw.start_mark.index, raw.end_mark.index
    converted[id(raw)] = ForeignNode(start, start)
    node = ForeignNode(start, end)
    if isinstance(raw.value, str):
        node.text = raw.value
        node.style = raw.style or ""
    else:
        for child in raw.value:
            if isinstance(child, tuple):
                key, value = child
                node.entries.append((_convert(key, converted), _convert(value, converted)))
            else:
                node.items.append(_convert(child, converted))
    converted[id(raw)] = node
    return node
