"""Text that was put together from pieces of a file, and remembers where each one is written."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

Span = tuple[int, int]  # offsets in the file: the first character, and the one after the last

# These characters stand for the parts of a path that only the running script knows.
UNKNOWN = "\0"
ROOT = "\1"  # the repository's root
ELSEWHERE = "\2"  # a directory of logs or temporary files, where no trail of the repository is
FOUND = "\3"  # the path of a file that a search has found

_NAMES_WHAT_MOVES = re.compile(r"\.trail|\.ya?ml|\bpacks\b")
_OUTPUT_VARIABLE = re.compile(
    r"(?i)(?:\A|_)(?:te?mp|logs?|out(?:put)?|sessions?|cache|artifacts?|results?|reports?)"
    r"(?:_?(?:dir|path|root|folder))?\Z|\AHOME\Z"
)


class TextEdit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Spelling:
    """A text, with the place in the file of each of its characters.

    All the characters that came from one `$NAME` have that variable's place. A character that
    is written nowhere, such as the slash that `Path("a") / "b"` adds, has None.
    """

    text: str = ""
    spans: tuple[Span | None, ...] = ()

    @classmethod
    def written(cls, text: str, offset: int) -> Spelling:
        """Return the spelling of a text that stands in the file at `offset`."""
        return cls(text, tuple(pairwise(range(offset, offset + len(text) + 1))))

    @classmethod
    def made(cls, text: str, span: Span | None = None) -> Spelling:
        """Return the spelling of a text that is computed, by what stands at `span`."""
        return cls(text, (span,) * len(text))

    @classmethod
    def of_variable(cls, name: str) -> Spelling:
        """Return what stands for a variable that is set somewhere else."""
        if _OUTPUT_VARIABLE.search(name):
            return cls.made(ELSEWHERE)
        return cls.made(UNKNOWN)

    @classmethod
    def joined(cls, parts: Iterable[Spelling]) -> Spelling:
        text = ""
        spans: list[Span | None] = []
        for part in parts:
            text += part.text
            spans += part.spans
        return cls(text, tuple(spans))

    def __add__(self, other: Spelling) -> Spelling:
        return Spelling(self.text + other.text, self.spans + other.spans)

    def __getitem__(self, part: slice) -> Spelling:
        return Spelling(self.text[part], self.spans[part])

    def __len__(self) -> int:
        return len(self.text)

    @property
    def span(self) -> Span | None:
        """Return the place from its first written character to its last."""
        written = [span for span in self.spans if span]
        if not written:
            return None
        return written[0][0], written[-1][1]

    def used_at(self, span: Span | None) -> Spelling:
        """Return a variable's value as part of a longer text, where the variable is at `span`.

        In `$F` a path is repaired where F is set. In `$DEVICE.trail.yaml` the variable goes,
        and the `android` that it was set to stays.
        """
        if _NAMES_WHAT_MOVES.search(self.text):
            return self
        return Spelling.made(self.text, span)

    def words(self) -> list[Spelling]:
        return [self[word.start() : word.end()] for word in re.finditer(r"\S+", self.text)]

    def substitute(
        self, pattern: re.Pattern[str], replace: Callable[[re.Match[str], Spelling], Spelling]
    ) -> Spelling:
        """Return it with each match replaced. `replace` gets the match, and its spelling."""
        parts = []
        done = 0
        for match in pattern.finditer(self.text):
            parts.append(self[done : match.start()])
            parts.append(replace(match, self[match.start() : match.end()]))
            done = match.end()
        return Spelling.joined([*parts, self[done:]])

    def unescaped(self, escapes: Mapping[str, str]) -> Spelling:
        """Return it with each of the escape sequences replaced by what it stands for."""
        pattern = re.compile("|".join(map(re.escape, escapes)))
        return self.substitute(
            pattern, lambda match, found: Spelling.made(escapes[match[0]], found.span)
        )

    def replace(self, start: int, end: int, new: str) -> list[TextEdit] | None:
        """Return the edits of the file that turn `text[start:end]` into `new`.

        Return None if those characters are not written in one place, or if one variable holds
        both some of them and others.
        """
        spans: list[Span] = []
        for span in self.spans[start:end]:
            if span is None or span in self.spans[:start] or span in self.spans[end:]:
                return None
            if span not in spans:
                spans.append(span)
        if not spans:
            return None
        edits = []
        first = spans[0][0]
        for left, right in pairwise(spans):
            gap = right[0] - left[1]
            if gap not in (0, 1):
                return None
            if gap:  # a quote, as in "pay/$DEVICE".trail.yaml, which has to stay
                edits.append(TextEdit(first, left[1], ""))
                first = right[0]
        return [*edits, TextEdit(first, spans[-1][1], new)]

    def text_after(self, edits: Sequence[TextEdit]) -> str:
        """Return the text that it has once the file is edited."""
        if not edits:
            return self.text
        characters = list(self.text)
        for start, end, new in edits:
            for index, span in enumerate(self.spans):
                if span and start <= span[0] and span[1] <= end:
                    characters[index] = new
                    new = ""
        return "".join(characters)


def apply_edits(text: str, edits: Iterable[TextEdit]) -> str:
    """Return the text with edits that do not overlap."""
    parts = []
    done = 0
    for start, end, new in sorted(set(edits)):
        parts += [text[done:start], new]
        done = end
    return "".join(parts) + text[done:]
