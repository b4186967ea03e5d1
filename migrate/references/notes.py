"""A note on one place in a file, and the finding that it becomes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from migrate.findings import Finding, Impact, Location, finding
from migrate.lineage import UNIFIED_NAME
from migrate.references.spelling import TextEdit

_TESTS_SHOWN = 5


@dataclass(frozen=True)
class Note:
    """A place that needs a change. `edits` make that change, where it is known to be exact."""

    offset: int
    message: str
    impact: Impact | None
    edits: tuple[TextEdit, ...] = ()
    code: str = "stale-reference"

    def shift(self, distance: int) -> Note:
        """Return the note moved on, from a piece of a file to the file that the piece is in."""
        edits = tuple(edit.shift(distance) for edit in self.edits)
        return replace(self, offset=self.offset + distance, edits=edits)


class Obstacle(Exception):
    """Why a reference cannot be repaired, and what to write in its place."""


def to_findings(
    path: str, text: str, notes: Iterable[Note], made: Iterable[TextEdit] = ()
) -> Iterator[Finding]:
    """Yield a warning for each note, but the same message only once a line.

    Where the edits that were `made` remove lines above it, its `result` is its new line.
    """
    removals = [edit for edit in made if "\n" in text[edit.start : edit.end]]
    line = 1
    line_start = 0
    previous_offset = 0  # lines are counted from note to note, so the text is read only once
    reported = set()
    for note in sorted(notes, key=lambda note: (note.offset, note.message)):
        line += text.count("\n", previous_offset, note.offset)
        line_start = max(line_start, text.rfind("\n", previous_offset, note.offset) + 1)
        previous_offset = note.offset
        if (line, note.message) in reported:
            continue
        reported.add((line, note.message))
        found = finding(note.code, path, line, note.message, note.offset - line_start + 1)
        found = replace(found, severity="warning", impact=note.impact, fixable=bool(note.edits))
        new_line = line
        for removal in removals:
            if removal.end <= note.offset:
                new_line -= text.count("\n", removal.start, removal.end)
        if new_line != line:
            found = replace(found, result=Location(path, new_line))
        yield found


def name_tests(files: Collection[str]) -> str:
    """Return the names of the first few tests. A `trail.yaml` goes by its directory."""
    names = sorted(file.removesuffix(f"/{UNIFIED_NAME}") for file in files)
    shown = ", ".join(names[:_TESTS_SHOWN])
    if len(names) > _TESTS_SHOWN:
        return f"{shown} and {len(names) - _TESTS_SHOWN:,} more"
    return shown
