"""Look up whether a text stands in a file's comments."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from migrate.source import Document
from migrate.source.comments import Comment

LABEL = re.compile(r"\[[^\]\n]*\][# \t]*")
_WORD = re.compile(r"[^\W_]+|[^\s!-~]")  # also a sign that is no ASCII punctuation
_INDEXED_WORDS = 3


def said(comment: Comment) -> str:
    return comment.text.lstrip("# \t")


class Commented:
    """Holds each run of words in the comments: line breaks, quotes and labels may differ there."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._indexes: dict[int, dict[tuple[str, ...], list[int]]] = {}

    def __contains__(self, text: str) -> bool:
        wanted = words_of(text)
        if not wanted:
            return True
        size = min(len(wanted), _INDEXED_WORDS)
        index = self._index(size)
        runs = ((index.get(wanted[at : at + size], ()), at) for at in range(len(wanted) - size + 1))
        places, at = min(runs, key=lambda run: len(run[0]))
        return any(self._words[p - at : p - at + len(wanted)] == wanted for p in places)

    @cached_property
    def _words(self) -> tuple[str, ...]:
        """The comments' words, with labels and again without: one may stand on each line."""
        lines = [said(comment) for comment in self._document.source.comments]
        bare = [line[label.end() :] if (label := LABEL.match(line)) else line for line in lines]
        return (*words_of("\n".join(lines)), "", *words_of("\n".join(bare)))

    def _index(self, size: int) -> dict[tuple[str, ...], list[int]]:
        if size not in self._indexes:
            index = self._indexes[size] = defaultdict[tuple[str, ...], list[int]](list)
            for at in range(len(self._words) - size + 1):
                index[self._words[at : at + size]].append(at)
        return self._indexes[size]


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
