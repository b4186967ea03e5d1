"""Keeps edits in one of Trailblaze's own files to its comments, where no device can see them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from migrate.findings import Refusal
from migrate.source import read_text


class Comments:
    """Where the comments of a YAML file are. A file that cannot be read has none."""

    def __init__(self, path: str, text: str) -> None:
        self._path, self._text = path, text
        self._columns: dict[int, int] = {}  # where each line's comment starts
        with suppress(Refusal):
            source = read_text(path, text).source
            self._columns = {source.line_at(c.start): c.column for c in source.comments}

    def holds(self, offset: int) -> bool:
        column = offset - self._text.rfind("\n", 0, offset) - 1
        return column > self._columns.get(self._text.count("\n", 0, offset) + 1, column)

    def are_all_that_differs(self, text: str) -> bool:
        """Whether `text` differs from the file only in its comments.

        The proof of the old text then stands for the new one.
        """
        try:
            return list(_around(self._path, self._text)) == list(_around(self._path, text))
        except Refusal:
            return False


def _around(path: str, text: str) -> Iterator[str]:
    source, done = read_text(path, text).source, 0
    for comment in source.comments:
        yield source.text[done : comment.start]
        done = comment.end
    yield source.text[done:]
