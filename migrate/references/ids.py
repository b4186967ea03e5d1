"""Mentions of the ids that a plan renames."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from migrate.findings import Finding, Impact
from migrate.references.lines import Note, stale_references
from migrate.references.roles import Text

_GOES_ON = re.compile(r"[\w/-]|\.\w")


class OldIds:
    """Finds the mentions of renamed ids.

    It looks for the few first words that ids share, so that their number does not matter.
    """

    def __init__(self, renames: Mapping[str, str]) -> None:
        self._new = {old: new for old, new in renames.items() if old != new}
        words = sorted({re.split(r"(?<=.)[/_-]", old)[0] for old in self._new})
        self.needles = [word.encode(errors="replace") for word in words]
        self._start = re.compile(rf"(?<![\w/-])(?:{'|'.join(map(re.escape, words))})")
        self._lengths = sorted({len(old) for old in self._new}, reverse=True)

    def review(self, path: str, text: str) -> Iterator[Finding]:
        return stale_references(path, text, self._notes(Text(path, text)))

    def _notes(self, file: Text) -> Iterator[Note]:
        text = file.text
        for start in (word.start() for word in self._start.finditer(text)):
            for length in self._lengths:
                old = text[start : start + length]
                if old in self._new and not _GOES_ON.match(text, start + len(old)):
                    message = f"The id {old} becomes {self._new[old]}. Use the new id here."
                    impact: Impact = "prose" if file.is_prose(start) else "breaks"
                    yield Note(start, message, impact)
                    break
