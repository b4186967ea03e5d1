"""Turns places in a file into `stale-reference` findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from migrate.findings import Finding, Impact, Location, finding
from migrate.source import Edit


class Note(NamedTuple):
    offset: int
    message: str
    impact: Impact
    fixable: bool = False


def stale_references(
    path: str, text: str, notes: Iterable[Note], edits: Iterable[Edit] = ()
) -> Iterator[Finding]:
    """A finding for each note, but the same message only once a line.

    Where `edits` remove lines above it, its `result` is the line that it then has.
    """
    removals = [(end, n) for start, end, _ in edits if (n := text.count("\n", start, end))]
    line, counted, said = 1, 0, set()
    for offset, message, impact, fixable in sorted(notes):
        line += text.count("\n", counted, offset)
        counted = offset
        if (line, message) not in said:
            said.add((line, message))
            column = offset - text.rfind("\n", 0, offset)
            found = finding("stale-reference", path, line, message, column)
            removed = sum(lines for end, lines in removals if end <= offset)
            result = Location(path, line - removed) if removed else None
            yield replace(found, impact=impact, fixable=fixable, result=result)
