"""Tell how a file is laid out, and give new text the same layout."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from migrate.findings import Refusal
from migrate.source.document import read_text
from migrate.source.node import Node
from migrate.source.reindent import TWO_SPACES, Layout, reindented
from migrate.source.writing import before_spaces


def layout_of(root: Node) -> Layout:
    """The most common indentation of each kind. One that the file lacks follows the others."""
    steps: dict[str, Counter[int]] = {kind: Counter() for kind in Layout._fields}
    for kind, columns in _steps(root):
        steps[kind][columns] += 1
    usual = {kind: seen.most_common(1)[0][0] for kind, seen in steps.items() if seen}
    mapping = usual.get("mapping") or usual.get("sequence") or 2
    return Layout(mapping, usual.get("sequence", mapping), max(usual.get("item", 2), 2))


def is_spaced(parent: Node) -> bool:
    """Whether blank lines part most of its children. With a single child, they may."""
    text = parent.source.text
    gaps = [text[one.stop : other.start] for one, other in pairwise(parent.children)]
    spaced = sum(not all(map(str.strip, gap.split("\n")[1:-1])) for gap in gaps)
    return not parent.is_block or 2 * spaced >= len(gaps)


def explicit_key(node: Node) -> Node | None:
    """The first key that is written `? name`, from this one down. No edit handles that form."""
    text = node.source.text
    if text.endswith("?", 0, before_spaces(text, node.start)):
        return node
    return next(filter(None, map(explicit_key, node.children)), None)


def laid_out(text: str, layout: Layout) -> str:
    """`text`, which is at column 0 with two spaces a level, in `layout`."""
    if layout == TWO_SPACES or "\n" not in text:
        return text
    try:
        root = read_text("", text + "\n").root
    except Refusal:  # it has only comments
        return text
    return reindented(text, 0, 1, root.children, layout)


def _steps(node: Node) -> Iterator[tuple[str, int]]:
    for child in node.children:
        if child.is_block:
            first = child.children[0]
            kind = "item" if child.key is None else "sequence" if first.key is None else "mapping"
            yield kind, first.column - child.column
            yield from _steps(child)
