"""Finds the text of one old line in a new file, as YAML or as the comment that it became."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from migrate.source import Node


class Copy(NamedTuple):
    line: int
    is_comment: bool


def content(line: str) -> str:
    """What moving a line leaves alone: not its indentation and dash, nor its comment's label."""
    said = line.strip().removeprefix("- ")
    return said.lstrip("# ") if said.startswith("#") else said.partition(" #")[0].rstrip()


def copies(said: str, text: str) -> Iterator[Copy]:
    """The lines of `text` that hold `said`, and nothing else but dashes, comments or a label."""
    line, counted = 1, 0
    at = text.find(said) if said else -1
    while at >= 0:
        start, stop = text.rfind("\n", 0, at) + 1, text.index("\n", at)
        before, after = text[start:at].lstrip(" -"), text[at + len(said) : stop].lstrip()
        is_comment = before.startswith("#") and before.endswith((" ", "#"))
        if (not before or is_comment) and after[:1] in ("", "#"):
            line, counted = line + text.count("\n", counted, at), at
            yield Copy(line, is_comment)
        at = text.find(said, stop)


def lines_of(node: Node) -> range:
    """From its key or first value to its end."""
    first = node.line
    start = node.source.text.rfind("\n", 0, node.start if node.key else node.raw.start_mark.index)
    return range(first, first + node.source.text.count("\n", start + 1, node.end - 1) + 1)
