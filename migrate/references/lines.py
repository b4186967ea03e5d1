"""Turns places in a file into `stale-reference` findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from migrate.findings import Finding, Impact, finding


class Note(NamedTuple):
    offset: int
    message: str
    impact: Impact
    fixable: bool = False


def stale_references(path: str, text: str, notes: Iterable[Note]) -> Iterator[Finding]:
    """A finding for each note, but the same message only once a line."""
    line, counted, said = 1, 0, set()
    for offset, message, impact, fixable in sorted(notes):
        line += text.count("\n", counted, offset)
        counted = offset
        if (line, message) not in said:
            said.add((line, message))
            column = offset - text.rfind("\n", 0, offset)
            found = finding("stale-reference", path, line, message, column)
            yield replace(found, impact=impact, fixable=fixable)
