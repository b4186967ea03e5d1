"""YAML as plain text: find offsets and comments, spell a scalar, indent and join texts."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from migrate.source.compose import BLOCK_STYLES

# Comment lines from `#` on, in order, with "" for a blank line between or after them.
Remarks = tuple[str, ...]
# A start offset, an end offset, and the text that takes the place of what is between them.
Edit = tuple[int, int, str]

_BETWEEN_TOKENS = re.compile(r"(?:\s|#.*)*")
_SAFE_AS_PLAIN = re.compile(r"(?!null$)\w(?:[\w,./'\"()@+=-]| (?=[^ ]))*")
# What YAML may not hold or reads as a line break, and what would reorder the line in an editor.
# Anything else stays as typed, such as the invisible joiner within an emoji.
_NEEDS_ESCAPE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_BLOCK_SCALAR_HEADER = re.compile(
    r"""^(?P<lead>(?:\ |-\ )*+)
    (?P<key>(?:"[^"\n]*"|'[^'\n]*'|[^\s\#](?:(?!\ \#).)*?)\ *:\ +)?
    (?:!\S*\ +)?[|>](?P<indicators>[-+\d]*)(?:[ \t]+\#.*|[ \t]*)$""",
    re.MULTILINE | re.VERBOSE,
)
_BLANK_AND_COMMENT_LINES = re.compile(r"[ \t]*(?:\n[ \t]*(?:#.*)?(?=\n))*(?=\n)")


# Offsets


def line_start(text: str, at: int) -> int:
    """Return the start of the line that holds this offset."""
    return text.rfind("\n", 0, at) + 1


def skip_spaces_back(text: str, at: int) -> int:
    """Return the start of the spaces that end at this offset."""
    start = line_start(text, at)
    return start + len(text[start:at].rstrip(" "))


def find_next_token(text: str, at: int) -> int:
    """Return the first offset from this one on that is neither white space nor in a comment."""
    between = _BETWEEN_TOKENS.match(text, at)
    assert between
    return between.end()


def apply_edits(text: str, edits: Iterable[Edit], start: int = 0, stop: int | None = None) -> str:
    """Return `text[start:stop]` with the edits within it. Of two that overlap, the first counts."""
    if stop is None:
        stop = len(text)
    parts = []
    cursor = start
    for edit_start, edit_end, replacement in sorted(edits):
        if cursor <= edit_start and edit_end <= stop:
            parts += [text[cursor:edit_start], replacement]
            cursor = edit_end
    return "".join(parts) + text[cursor:stop]


# Comments


class Comment(NamedTuple):
    text: str  # from `#` on, without trailing blanks
    start: int
    end: int
    column: int


@dataclass(frozen=True, slots=True)
class SourceText:
    """A file's text with LF line ends, and where its comments are."""

    path: str
    text: str
    comments: list[Comment]
    starts: list[int]  # of the comments, to search by offset
    _line_ends: list[int] = field(default_factory=list, compare=False)  # found when first needed

    def between(self, start: int, stop: int) -> list[Comment]:
        """Return the comments that start between two offsets."""
        return self.comments[bisect_left(self.starts, start) : bisect_left(self.starts, stop)]

    def remarks(self, start: int, stop: int) -> Remarks:
        """Return the comments between two offsets, with "" for a blank line after one."""
        lines = []
        for comment in self.between(start, stop):
            lines.append(comment.text)
            next_line_end = self.text.find("\n", comment.end + 1, stop)
            if next_line_end >= 0 and not self.text[comment.end : next_line_end].strip():
                lines.append("")
        return tuple(lines)

    def line_at(self, offset: int) -> int:
        """Return the line that holds the offset, counted from 1."""
        if not self._line_ends:
            for newline in re.finditer("\n", self.text):
                self._line_ends.append(newline.start())
        return bisect_left(self._line_ends, offset) + 1


def find_comments(path: str, text: str, scalars_with_hash: list[Any]) -> SourceText:
    """Return the text, which ends with a newline, with its comments.

    Every `#` starts one, unless it is in one of these scalars, which are in the text's order.
    """
    comments: list[Comment] = []
    cursor = 0
    for raw in scalars_with_hash:
        content_start = raw.start_mark.index
        if raw.style in BLOCK_STYLES:  # a comment may follow the header
            content_start = text.index("\n", content_start)
        comments += _scan_comments(text, cursor, content_start)
        cursor = raw.end_mark.index
    comments += _scan_comments(text, cursor, len(text))
    starts = [comment.start for comment in comments]
    return SourceText(path, text, comments, starts)


def _scan_comments(text: str, start: int, stop: int) -> list[Comment]:
    """Return the comments between two offsets, where no scalar has a `#`."""
    comments = []
    at = text.find("#", start, stop)
    while at >= 0:
        end = text.index("\n", at)
        comments.append(Comment(text[at:end].rstrip(), at, end, at - line_start(text, at)))
        at = text.find("#", end, stop)
    return comments


# Writing


@lru_cache(maxsize=256)  # most are the same few keys
def spell_scalar(text: str) -> str:
    """Return `text` as a key or a value in block style, in quotes if it may need them."""
    if _SAFE_AS_PLAIN.fullmatch(text):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def indent(text: str, columns: int) -> str:
    """Move each line right by `columns`. Empty lines stay empty."""
    margin = " " * columns
    has_empty_line = "\n\n" in text or text[:1] in ("", "\n") or text[-1] == "\n"
    if not has_empty_line:
        return margin + text.replace("\n", "\n" + margin)
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if line:
            lines[index] = margin + line
    return "\n".join(lines)


def shift_lines(text: str, columns: int) -> str:
    """Move every line but the first to the right, or left. Empty lines stay empty."""
    if columns < 0:
        return re.sub(rf"\n {{1,{-columns}}}", "\n", text)
    return re.sub(r"\n(?=.)", "\n" + " " * columns, text)


def as_item(text: str) -> str:
    """Return the text as a list item."""
    return "- " + indent(text, 2)[2:]


def as_comment(text: str) -> tuple[str, ...]:
    """Return each line of the text as a comment."""
    lines = text.rstrip("\n").split("\n")
    return tuple(f"# {line}".rstrip() for line in lines)


# Joining texts, of which one may end in a block scalar


class _OpenScalar(NamedTuple):
    """A block scalar at the end of a text, which would take in what is added after it."""

    column: int  # of its key or dash: any deeper line is part of it
    keeps_blank_lines: bool


def takes_blank_lines(text: str) -> bool:
    """Return whether `text` ends inside a `|+` scalar, whose value a blank line would change."""
    if "+" not in text:
        return False
    last = _find_open_scalar(text)
    return last is not None and last.keeps_blank_lines


def join_paragraphs(blocks: Iterable[str]) -> str:
    """Join the blocks that are not empty, with a blank line between them where one is safe."""
    parts = []
    for block in filter(None, blocks):
        if takes_blank_lines(block) or block.endswith("\n"):
            parts += [block, "\n"]
        else:
            parts += [block, "\n\n"]
    return "".join(parts[:-1])


def join_pieces(pieces: Iterable[str]) -> str:
    """Join the pieces, so that a block scalar at the end of one takes in nothing of the next."""
    parts = []
    tail = ""  # of the text so far; it starts at a line, above any scalar that is still open
    for piece in pieces:
        gap = _BLANK_AND_COMMENT_LINES.match(piece)
        if gap and gap[0]:
            last = _find_open_scalar(tail)
            if last:
                piece = _move_outside(last, gap[0]) + piece[gap.end() :]
        parts.append(piece)
        if piece.strip():
            tail = tail[line_start(tail, len(tail)) :]
        tail += piece
    return "".join(parts)


def _move_outside(last: _OpenScalar, gap: str) -> str:
    """Return the blank and comment lines of `gap`, placed so that the scalar takes none in."""
    lines = gap.split("\n")[1:]
    while last.keeps_blank_lines and lines and not lines[0].strip():
        del lines[0]
    too_deep = re.compile(rf"^ {{{last.column + 1}}}[ \t]*")
    moved = ""
    for line in lines:
        moved += "\n"
        if line.strip():
            moved += too_deep.sub(" " * last.column, line)
    return moved


def _find_open_scalar(text: str) -> _OpenScalar | None:
    """Return the block scalar in which `text` ends, if it does."""
    if " |" not in text and " >" not in text:
        return None
    header = _BLOCK_SCALAR_HEADER.search(text)
    while header:
        lead = header["lead"]
        column = len(lead)
        if not header["key"]:
            # `- |` belongs to its dash, and a header on its own line to a shallower key.
            column = max(len(lead.rstrip() or lead) - 1, 0)
        next_outside = re.compile(rf"\n {{0,{column}}}[^ \n]").search(text, header.end())
        if next_outside is None:
            return _OpenScalar(column, "+" in header["indicators"])
        header = _BLOCK_SCALAR_HEADER.search(text, next_outside.start())
    return None
