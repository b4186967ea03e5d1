"""Find the comments of a text: every `#` that is outside a scalar starts one."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from migrate.source.compose import BLOCK_STYLES

# Comment lines from `#` on, in order, with "" for a blank line between or after them.
Remarks = tuple[str, ...]


class Comment(NamedTuple):
    text: str  # from `#` on, without trailing blanks
    start: int
    end: int
    column: int


@dataclass(frozen=True, slots=True)
class Text:
    """A file's text with LF line ends, and where its comments are."""

    path: str
    text: str
    comments: list[Comment]
    starts: list[int]
    _line_ends: list[int] = field(default_factory=list, compare=False)  # found when first needed

    def between(self, start: int, stop: int) -> list[Comment]:
        return self.comments[bisect_left(self.starts, start) : bisect_left(self.starts, stop)]

    def remarks(self, start: int, stop: int) -> Remarks:
        lines = []
        for comment in self.between(start, stop):
            lines.append(comment.text)
            line_end = self.text.find("\n", comment.end + 1, stop)
            if line_end >= 0 and not self.text[comment.end : line_end].strip():
                lines.append("")
        return tuple(lines)

    def line_at(self, index: int) -> int:
        if not self._line_ends:
            self._line_ends.extend(found.start() for found in re.finditer("\n", self.text))
        return bisect_left(self._line_ends, index) + 1


def find_comments(path: str, text: str, hashed: list[Any]) -> Text:
    """The text with the places of its comments.

    `hashed` are the scalars with a `#` in them, in order. The text ends with a newline.
    """
    comments = []
    cursor = 0
    for start, end in [*(_content_span(text, raw) for raw in hashed), (len(text), len(text))]:
        while (at := text.find("#", cursor, start)) >= 0:
            cursor = text.index("\n", at)
            column = at - text.rfind("\n", 0, at) - 1
            comments.append(Comment(text[at:cursor].rstrip(), at, cursor, column))
        cursor = end
    return Text(path, text, comments, [comment.start for comment in comments])


def _content_span(text: str, raw: Any) -> tuple[int, int]:
    start = raw.start_mark.index
    if raw.style in BLOCK_STYLES:  # a comment may follow the header
        start = text.index("\n", start)
    return start, raw.end_mark.index
