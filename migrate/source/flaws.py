"""Find what we can read but Trailblaze's loader refuses: a BOM, tags, and tabs between tokens."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from ruamel.yaml.tokens import ScalarToken, TagToken

FlawKind = Literal["bom", "tab", "tag"]

_MAYBE_TAG = re.compile(r"!(?<![^\s\[{,:]!)")
_TABS_OR_COMMENT = re.compile(r"#.*|\t[ \t]*")
_COMMENT_OR_LINE_END = re.compile(r"[#\n]|\Z")
_BLOCK_SCALAR_HEADER = re.compile(r"[|>].*")
_MESSAGES = {
    "bom": "The file starts with a byte order mark, which Trailblaze rejects. "
    "Save it as UTF-8 without one.",
    "tab": "A tab stands between two tokens, which Trailblaze rejects. Replace it with a space.",
    "tag": "Trailblaze rejects or misreads a YAML tag such as `!!str`. Remove it, or quote the "
    "value if the `!` is part of it.",
}


class Flaw(NamedTuple):
    """A byte order mark, tab or tag that Trailblaze may refuse.

    `start` and `end` are offsets in the document's text; `line` and `column` count from 1.
    """

    kind: FlawKind
    start: int
    end: int
    line: int
    column: int

    @property
    def message(self) -> str:
        return _MESSAGES[self.kind]


BOM = Flaw("bom", 0, 0, 1, 1)


class _ScalarGap(NamedTuple):
    """A stretch of the text that is outside the content of every scalar."""

    start: int
    stop: int
    follows_plain_scalar: bool


def may_have_flaws(text: str) -> bool:
    """Return whether it is worth scanning the text's tokens for `find_flaws`."""
    return "\t" in text or ("!" in text and _MAYBE_TAG.search(text) is not None)


def find_flaws(text: str, tokens: Sequence[Any]) -> tuple[Flaw, ...]:
    """Return the tags and the refused tabs among the `tokens` of `text`, in order."""
    line_starts = [0]
    for newline in re.finditer("\n", text):
        line_starts.append(newline.end())
    flaws = []

    def add(kind: FlawKind, start: int, end: int) -> None:
        line = bisect_right(line_starts, start)
        flaws.append(Flaw(kind, start, end, line, start - line_starts[line - 1] + 1))

    for token in tokens:
        if type(token) is TagToken:
            add("tag", token.start_mark.index, token.end_mark.index)
    for gap in _find_gaps(text, tokens):
        for found in _TABS_OR_COMMENT.finditer(text, gap.start, gap.stop):
            if found[0].startswith("\t") and not _are_tabs_accepted(text, found, gap):
                add("tab", found.start(), found.end())
    return tuple(sorted(flaws, key=lambda flaw: flaw.start))


def _are_tabs_accepted(text: str, tabs: re.Match[str], gap: _ScalarGap) -> bool:
    """Return whether Trailblaze accepts these tabs.

    It does if nothing but a comment follows, and they start a line or end a plain scalar.
    """
    if not _COMMENT_OR_LINE_END.match(text, tabs.end()):
        return False
    at = tabs.start()
    while at > gap.start and text[at - 1] == " ":
        at -= 1
    starts_a_line = at == 0 or text[at - 1] == "\n"
    return starts_a_line or (at == gap.start and gap.follows_plain_scalar)


def _find_gaps(text: str, tokens: Sequence[Any]) -> Iterator[_ScalarGap]:
    """Yield the stretches between the scalars. A block scalar's header is part of one."""
    start = 0
    follows_plain_scalar = False
    for token in tokens:
        if type(token) is not ScalarToken:
            continue
        stop = token.start_mark.index
        header = _BLOCK_SCALAR_HEADER.match(text, stop)
        if header:
            stop = header.end()
        yield _ScalarGap(start, stop, follows_plain_scalar)
        start, follows_plain_scalar = token.end_mark.index, token.plain
    yield _ScalarGap(start, len(text), follows_plain_scalar)
