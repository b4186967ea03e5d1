"""The little YAML that is written and not moved: scalars, comments and blank lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

Edit = tuple[int, int, str]  # start, end and replacement

_PLAIN = re.compile(r"(?!null$)\w(?:[\w,./'\"()@+=-]| (?=[^ ]))*")
_BLOCK_HEADER = re.compile(
    r"""^(?P<lead>(?:\ |-\ )*+)
    (?P<key>(?:"[^"\n]*"|'[^'\n]*'|[^\s\#](?:(?!\ \#).)*?)\ *:\ +)?
    (?:!\S*\ +)?[|>](?P<indicators>[-+\d]*)(?:[ \t]+\#.*|[ \t]*)$""",
    re.MULTILINE | re.VERBOSE,
)
_BETWEEN_TOKENS = re.compile(r"(?:\s|#.*)*")
_GAP = re.compile(r"[ \t]*(?:\n[ \t]*(?:#.*)?(?=\n))*(?=\n)")


class _OpenScalar(NamedTuple):
    column: int  # of its key or dash: any deeper line is part of it
    keeps_blank_lines: bool


@lru_cache(maxsize=256)  # most are the same few keys
def scalar(text: str) -> str:
    """`text` as a key or a value in block style."""
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=not text.isprintable())


def edited(text: str, edits: Iterable[Edit], start: int = 0, stop: int | None = None) -> str:
    """`text[start:stop]`, with the edits that lie within it."""
    stop = len(text) if stop is None else stop
    parts = []
    for first, last, replacement in sorted(edits):
        if start <= first and last <= stop:
            parts += [text[start:first], replacement]
            start = last
    return "".join(parts) + text[start:stop]


def line_start(text: str, at: int) -> int:
    """Return the start of the line that holds this offset."""
    return text.rfind("\n", 0, at) + 1


def before_spaces(text: str, at: int) -> int:
    """Return the start of the spaces that end at this offset."""
    start = line_start(text, at)
    return start + len(text[start:at].rstrip(" "))


def next_token(text: str, at: int) -> int:
    """Return the first offset from this one on that is neither white space nor in a comment."""
    between = _BETWEEN_TOKENS.match(text, at)
    assert between
    return between.end()


def indent(text: str, columns: int) -> str:
    """Move each line right by `columns`. Empty lines stay empty."""
    pad = " " * columns
    if "\n\n" in text or text[:1] in ("", "\n") or text[-1] == "\n":
        return "\n".join(line and pad + line for line in text.split("\n"))
    return pad + text.replace("\n", "\n" + pad)


def as_item(text: str) -> str:
    return "- " + indent(text, 2)[2:]


def as_comment(text: str) -> tuple[str, ...]:
    return tuple(f"# {line}".rstrip() for line in text.rstrip("\n").split("\n"))


def takes_blank_lines(text: str) -> bool:
    """Whether `text` ends inside a `|+` scalar, whose value a blank line would change."""
    last = _open_scalar(text) if "+" in text else None
    return last is not None and last.keeps_blank_lines


def spliced(pieces: Iterable[str]) -> str:
    """Join the pieces, so that a block scalar at the end of one takes in nothing of the next."""
    parts, tail = [], ""  # `tail` starts at a line, above any scalar that is still open
    for piece in pieces:
        gap = _GAP.match(piece)
        if gap and gap[0] and (last := _open_scalar(tail)):
            piece = _outside(last, gap[0]) + piece[gap.end() :]
        parts.append(piece)
        tail = (tail[tail.rfind("\n") + 1 :] if piece.strip() else tail) + piece
    return "".join(parts)


def _outside(last: _OpenScalar, gap: str) -> str:
    """The blank and comment lines of `gap`, where they are no part of the scalar."""
    lines = gap.split("\n")[1:]
    if last.keeps_blank_lines:
        lines = list(dropwhile(lambda line: not line.strip(), lines))
    too_deep = re.compile(rf"^ {{{last.column + 1}}}[ \t]*")
    return "".join(
        "\n" + (too_deep.sub(" " * last.column, line) if line.strip() else "") for line in lines
    )


def _open_scalar(text: str) -> _OpenScalar | None:
    """The block scalar in which `text` ends, if it does."""
    if " |" not in text and " >" not in text:
        return None
    at = 0
    while header := _BLOCK_HEADER.search(text, at):
        lead = header["lead"]
        column = len(lead) if header["key"] else max(len(lead.rstrip() or lead) - 1, 0)
        end = re.compile(rf"\n {{0,{column}}}[^ \n]").search(text, header.end())
        if end is None:
            return _OpenScalar(column, "+" in header["indicators"])
        at = end.start()
    return None


def paragraphs(blocks: Iterable[str]) -> str:
    """Join the blocks that are not empty, with a blank line between them where one is safe."""
    parts = []
    for block in filter(None, blocks):
        parts += [block, "\n" if takes_blank_lines(block) or block[-1] == "\n" else "\n\n"]
    return "".join(parts[:-1])
