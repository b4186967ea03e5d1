"""Find what we can read but Trailblaze's loader refuses: a BOM, tags, and tabs between tokens."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

_MAYBE_TAG = re.compile(r"!(?<![^\s\[{,:]!)")
_TABS_OR_COMMENT = re.compile(r"#.*|\t[ \t]*")
_LINE_END = re.compile(r"[#\n]|\Z")
_HEADER = re.compile(r"[|>].*")
_CAUSES = {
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

    kind: Literal["bom", "tab", "tag"]
    start: int
    end: int
    line: int
    column: int

    @property
    def message(self) -> str:
        return _CAUSES[self.kind]


BOM = Flaw("bom", 0, 0, 1, 1)


def may_have_flaws(text: str) -> bool:
    return "\t" in text or ("!" in text and _MAYBE_TAG.search(text) is not None)


def find_flaws(text: str, tokens: Sequence[Any]) -> tuple[Flaw, ...]:
    """The tags and tabs among the `tokens` of `text`, in order."""
    lines = [0, *(found.end() for found in re.finditer("\n", text))]

    def flaw(kind: Literal["tab", "tag"], start: int, end: int) -> Flaw:
        line = bisect_right(lines, start)
        return Flaw(kind, start, end, line, start - lines[line - 1] + 1)

    tags = (token for token in tokens if token.id == "<tag>")
    flaws = [flaw("tag", tag.start_mark.index, tag.end_mark.index) for tag in tags]
    flaws += [flaw("tab", *span) for span in _refused_tabs(text, tokens)]
    return tuple(sorted(flaws, key=lambda found: found.start))


def _refused_tabs(text: str, tokens: Sequence[Any]) -> Iterator[tuple[int, int]]:
    """Tabs load if nothing but a comment follows, and they start a line or end a plain scalar."""
    for start, stop, after_plain in _between_scalars(text, tokens):
        for found in _TABS_OR_COMMENT.finditer(text, start, stop):
            if found[0][0] == "#":
                continue
            at = found.start()
            while at > start and text[at - 1] == " ":
                at -= 1
            harmless = at == 0 or text[at - 1] == "\n" or (at == start and after_plain)
            if not (harmless and _LINE_END.match(text, found.end())):
                yield found.span()


def _between_scalars(text: str, tokens: Sequence[Any]) -> Iterator[tuple[int, int, bool]]:
    """Each stretch outside the scalars' content, and whether a plain scalar is before it."""
    cursor, after_plain = 0, False
    for token in tokens:
        if token.id == "<scalar>":
            header = _HEADER.match(text, token.start_mark.index)
            yield cursor, header.end() if header else token.start_mark.index, after_plain
            cursor, after_plain = token.end_mark.index, token.plain
    yield cursor, len(text), after_plain
