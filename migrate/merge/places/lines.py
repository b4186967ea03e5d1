"""Finds the text of one old line in a new file, as YAML or as the comment that it became."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from migrate.source import Node

_LABELS = re.compile(r"(\[[^\]]*\] )?(From .*?: )?")
_SEARCHES = 12  # past so many, an index of the whole file is the quicker way


class Copies(NamedTuple):
    """The numbers of the lines that hold a text, in order."""

    live: list[int]
    comments: list[int]

    def alike(self, is_comment: bool) -> list[int]:
        return self.comments if is_comment else self.live


class Lines:
    """The lines of one file, by their `content`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._found: dict[str, Copies] = {}

    def copies(self, said: str) -> Copies:
        if said not in self._found:
            lines = self._search(said) if len(self._found) < _SEARCHES else self._index.get(said)
            self._found[said] = copies = Copies([], [])
            for number, line in lines if said and lines else ():
                copies.alike(is_comment(line)).append(number)
        return self._found[said]

    def _search(self, said: str) -> Iterator[tuple[int, str]]:
        text, number, counted = self._text, 1, 0
        at = text.find(said)
        while at >= 0:
            stop = text.index("\n", at)
            line = text[text.rfind("\n", 0, at) + 1 : stop]
            if said in _forms(line):
                number, counted = number + text.count("\n", counted, at), at
                yield number, line
            at = text.find(said, stop)

    @cached_property
    def _index(self) -> dict[str, list[tuple[int, str]]]:
        index = defaultdict(list)
        for number, line in enumerate(self._text.split("\n"), 1):
            for form in _forms(line):
                index[form].append((number, line))
        return index


def is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def content(line: str) -> str:
    """What moving a line leaves alone: not its indentation and dash, nor a comment at its end."""
    said = line.strip().removeprefix("- ")
    return said.lstrip("# ") if said.startswith("#") else said.partition(" #")[0].rstrip()


def _forms(line: str) -> set[str]:
    """The texts by which a line may be found.

    A comment may be an author's with a label, or a line of YAML that had no place.
    """
    said = content(line)
    if not is_comment(line):
        return {said}
    unlabelled = _LABELS.sub("", said, count=1)
    return {said, unlabelled, content(unlabelled)}


def lines_of(node: Node) -> range:
    """The numbers of a node's lines, from its key or first value to its end."""
    first = node.line
    start = node.source.text.rfind("\n", 0, node.start if node.key else node.raw.start_mark.index)
    return range(first, first + node.source.text.count("\n", start + 1, node.end - 1) + 1)


def last_begun(nodes: Sequence[Node], line: int) -> int:
    """The index of the last node that starts on or above the line, or -1."""
    return bisect_right(nodes, line, key=lambda node: node.line) - 1
