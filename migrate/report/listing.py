"""Which findings a report for people lists, in what order, and at which place."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from migrate.findings import CODES, Finding, Impact, Location, Severity
from migrate.report.outcome import Outcome, UnitRow

# The warnings that cost a test or want a decision. They follow the errors, in this order.
_URGENT = ("will-not-run", "old-layout", "keyed-body", "possible-match")
_IMPACTS: dict[Impact, str] = {
    "breaks": "A script or program would no longer run the same tests",
    "unknown": "Code has a name that moved, and may mean something else by it",
    "prose": "A document or comment names something that moved",
}


class Places:
    """Finds the file that exists: the old one in a preview, and the new one once it is written."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._made = dict(outcome.changes) if outcome.is_written else {}
        self._units = {path: unit for unit in outcome.units for path in (unit.path, *unit.sources)}

    def unit(self, found: Finding) -> UnitRow | None:
        return self._units.get(found.path)

    def of(self, found: Finding) -> Location:
        if found.result and self._is_new(found.result.path):
            return found.result
        unit = self.unit(found)
        if unit and self._is_gone(found.path) and self._is_new(unit.path):
            return Location(unit.path, 1)
        return Location(found.path, found.line)

    def _is_new(self, path: str) -> bool:
        if self._outcome.command == "verify":
            return not self._is_gone(path)
        return self._made.get(path) in ("create", "modify")

    def _is_gone(self, path: str) -> bool:
        if self._outcome.command == "verify":
            return not os.path.lexists(self._outcome.root / path)
        return self._made.get(path) == "delete"


class Entry(NamedTuple):
    """One line of a report: a finding, and the references of its file that it stands for too."""

    finding: Finding
    place: Location
    others: tuple[int, ...] = ()  # their lines

    @property
    def name(self) -> str:
        """The name of its group."""
        code, _, impact = _key(self.finding)
        return _name(code, impact)

    @property
    def lines(self) -> list[int]:
        return [self.place.line, *self.others]

    @property
    def has_moved(self) -> bool:
        """Whether the message is about a file of another name than that of the place."""
        return posixpath.basename(self.finding.path) != posixpath.basename(self.place.path)

    @property
    def column(self) -> int:
        """The column of its place, or 1. A finding has one only in the file where it was found."""
        found = self.finding
        return max(found.column, 1) if self.place == (found.path, found.line) else 1

    def message(self, lines: int | None = 5) -> str:
        """The finding's message, which names at most `lines` of the others."""
        found = self.finding
        text = (
            f"(from {posixpath.basename(found.path)}:{found.line}) " * self.has_moved
            + found.message
        )
        if not self.others:
            return text
        every = sorted(set(self.others))
        named = ", ".join(map(str, every[:lines])) + ", ..." * (every[:lines] != every)
        return f"{text} (And {len(self.others):,} more, on line{'s' * (len(every) > 1)} {named}.)"


class Group(NamedTuple):
    """The findings of one code, severity and impact, by path and line."""

    code: str
    severity: Severity
    impact: Impact | None
    entries: list[Entry]
    accepted: int  # how many are only counted

    @property
    def name(self) -> str:
        return _name(self.code, self.impact)

    @property
    def title(self) -> str:
        return _IMPACTS[self.impact] if self.impact else CODES[self.code].title

    @property
    def is_urgent(self) -> bool:
        return self.impact == "breaks" or self.severity == "error" or self.code in _URGENT

    @property
    def tally(self) -> str:
        """The group's counts, as in `920 in 61 files, 3 accepted`."""
        listed = size(self.entries)
        files = f" in {len(self.entries):,} file{'s' * (len(self.entries) > 1)}"
        parts = [f"{listed:,}{files * (listed > len(self.entries))}"] if listed else []
        return ", ".join(parts + [f"{self.accepted:,} accepted"] * bool(self.accepted))


def size(entries: Iterable[Entry]) -> int:
    """How many findings they stand for."""
    return sum(1 + len(entry.others) for entry in entries)


def is_listed(found: Finding) -> bool:
    """Whether a report lists the finding.

    What is accepted is only counted, unless it is a waiver: that changes what a device runs.
    """
    return not found.accepted or found.severity == "error" or CODES[found.code].permits is not None


def breaks_first(findings: Iterable[Finding]) -> list[Finding]:
    """The findings as reports for programs order them: what breaks, then by path and line."""
    return sorted(findings, key=lambda found: (found.impact != "breaks", found))


def groups(outcome: Outcome, *, with_accepted: bool = False) -> list[Group]:
    """The references that break, the errors, the urgent warnings, the others, and last prose."""
    places = Places(outcome)
    listed: dict[tuple[str, Severity, Impact | None], list[Entry]] = defaultdict(list)
    accepted: dict[tuple[str, Severity, Impact | None], int] = defaultdict(int)
    entries = []
    for found in sorted(outcome.findings):
        if with_accepted or is_listed(found):
            entries.append(Entry(found, places.of(found)))
        else:
            accepted[_key(found)] += 1
    for entry in _one_a_file(entries):
        listed[_key(entry.finding)].append(entry)
    return sorted(
        (Group(*key, listed[key], accepted[key]) for key in {**listed, **accepted}), key=_rank
    )


def _key(found: Finding) -> tuple[str, Severity, Impact | None]:
    impact = (found.impact or "unknown") if found.code == "stale-reference" else None
    return found.code, found.severity, impact


def _name(code: str, impact: Impact | None) -> str:
    return f"{code}, {impact}" if impact else code


def _one_a_file(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Of a file's references that do not break, the gravest stands for all."""
    files: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if _key(entry.finding)[2] in ("unknown", "prose"):
            files[entry.place.path].append(entry)
        else:
            yield entry
    for found in files.values():
        first, *rest = sorted(found, key=lambda entry: entry.finding.impact == "prose")
        yield first._replace(others=tuple(entry.place.line for entry in rest))


def _rank(group: Group) -> tuple[int, ...]:
    return (
        not group.entries,
        group.impact != "breaks",
        group.severity != "error",
        (*_URGENT, group.code).index(group.code),
        {"unknown": -1, "prose": 1}.get(group.impact or "", 0),
        list(CODES).index(group.code),
    )
