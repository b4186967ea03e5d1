"""Text that is put together from pieces of a file, and knows where each piece is written.

After `DIR=trails/pay`, the word `$DIR/ios.trail.yaml` is spelled `trails/pay/ios.trail.yaml`. Its
two halves are on different lines, and a repair has to edit the right one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from migrate.references.files import Span

# These characters stand for the parts of a path that only the running script knows.
UNKNOWN = "\0"
ROOT = "\1"  # the repository's root
ELSEWHERE = "\2"  # a directory of logs or temporary files, where no trail of the repository is
FOUND = "\3"  # the path of a file that a search has found

# A text with a part that a repair may have to edit.
_NAMES_WHAT_MOVES = re.compile(r"\.trail|\.ya?ml|\bpacks\b")
# Such as LOG_DIR or TMPDIR. Trailblaze's own logs have a recording.trail.yaml, which never moves.
_OUTPUT_VARIABLE = re.compile(
    r"(?i)(?:\A|_)(?:te?mp|logs?|out(?:put)?|sessions?|cache|artifacts?|results?|reports?)"
    r"(?:_?(?:dir|path|root|folder))?\Z|\AHOME\Z"
)


class TextEdit(NamedTuple):
    """New text for the characters of a file from `start` up to `end`."""

    start: int
    end: int
    text: str

    @property
    def is_insertion(self) -> bool:
        return self.start == self.end

    def shift(self, distance: int) -> TextEdit:
        return TextEdit(self.start + distance, self.end + distance, self.text)


@dataclass(frozen=True)
class Spelling:
    """A text, with the place in the file of each of its characters.

    All the characters that came from one `$NAME` have that variable's place. A character that
    is written nowhere, such as the slash that `Path("a") / "b"` adds, has None.
    """

    text: str = ""
    spans: tuple[Span | None, ...] = ()

    @classmethod
    def from_file(cls, text: str, offset: int) -> Spelling:
        """Return the spelling of a text that stands in the file at `offset`."""
        end = offset + len(text)
        return cls(text, tuple(map(Span, range(offset, end), range(offset + 1, end + 1))))

    @classmethod
    def from_text(cls, text: str, span: Span | None = None) -> Spelling:
        """Return the spelling of a text that is not written out. `span` is what computes it."""
        return cls(text, (span,) * len(text))

    @classmethod
    def from_variable(cls, name: str) -> Spelling:
        """Return what stands for a variable that is set somewhere else."""
        if _OUTPUT_VARIABLE.search(name):
            return cls.from_text(ELSEWHERE)
        return cls.from_text(UNKNOWN)

    @classmethod
    def join(cls, parts: Iterable[Spelling]) -> Spelling:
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
        return Span(written[0].start, written[-1].end)

    def place_at(self, span: Span | None) -> Spelling:
        """Return a variable's value for use in a longer text, where the variable is at `span`.

        A value that names a file keeps its own place: after `F=pay/ios.trail.yaml`, `$F` is
        repaired where F is set. Any other takes the variable's place: in `$DEVICE.trail.yaml` the
        variable goes, and `DEVICE=android` stays.
        """
        if _NAMES_WHAT_MOVES.search(self.text):
            return self
        return Spelling.from_text(self.text, span)

    def lstrip(self, characters: str | None = None) -> Spelling:
        return self[len(self) - len(self.text.lstrip(characters)) :]

    def rstrip(self) -> Spelling:
        return self[: len(self.text.rstrip())]

    def split_words(self) -> list[Spelling]:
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
        return Spelling.join([*parts, self[done:]])

    def unescape(self, escapes: Mapping[str, str]) -> Spelling:
        """Return it with each of the escape sequences replaced by what it stands for."""
        pattern = re.compile("|".join(map(re.escape, escapes)))
        return self.substitute(
            pattern, lambda match, found: Spelling.from_text(escapes[match[0]], found.span)
        )

    def make_edits(self, start: int, end: int, new: str) -> list[TextEdit]:
        """Return the edits of the file that turn `text[start:end]` into `new`.

        Return none if those characters are not written in one place, or if one variable holds
        both some of them and others.
        """
        spans: list[Span] = []
        for span in self.spans[start:end]:
            if span is None or span in self.spans[:start] or span in self.spans[end:]:
                return []
            if span not in spans:
                spans.append(span)
        if not spans:
            return []
        edits = []
        edit_start = spans[0].start
        for left, right in pairwise(spans):
            gap = right.start - left.end
            if gap not in (0, 1):
                return []
            if gap:  # a quote, as in "pay/$DEVICE".trail.yaml, which has to stay
                edits.append(TextEdit(edit_start, left.end, ""))
                edit_start = right.start
        edits.append(TextEdit(edit_start, spans[-1].end, new))
        return edits

    def preview(self, edits: Sequence[TextEdit]) -> str:
        """Return the text that it has once the file is edited."""
        if not edits:
            return self.text
        characters = list(self.text)
        for start, end, new in edits:
            for index, span in enumerate(self.spans):
                if span and start <= span.start and span.end <= end:
                    characters[index] = new
                    new = ""  # it takes the place of the first character, and the rest go
        return "".join(characters)


def apply_edits(text: str, edits: Iterable[TextEdit]) -> str:
    """Return the text with edits that do not overlap."""
    parts = []
    done = 0
    for start, end, new in sorted(set(edits)):
        parts += [text[done:start], new]
        done = end
    return "".join(parts) + text[done:]


def preview_span(text: str, span: Span, edits: Iterable[TextEdit]) -> str:
    """Return what is written at one place of a text once its characters there are replaced."""
    inside = []
    for edit in edits:
        if span.start <= edit.start < edit.end <= span.end:
            inside.append(edit.shift(-span.start))
    return apply_edits(text[span.start : span.end], inside)
