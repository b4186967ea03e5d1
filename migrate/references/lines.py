"""Turns places in a file into `stale-reference` findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from migrate.findings import Finding, finding


def stale_references(path: str, text: str, notes: Iterable[tuple[int, str]]) -> Iterator[Finding]:
    """A finding for each (offset, message), but the same message only once a line."""
    line, counted, said = 1, 0, set()
    for offset, message in sorted(notes):
        line += text.count("\n", counted, offset)
        counted = offset
        if (line, message) not in said:
            said.add((line, message))
            column = offset - text.rfind("\n", 0, offset)
            yield finding("stale-reference", path, line, message, column)
