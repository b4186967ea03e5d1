"""Which findings a report for people lists, in what order, and at which place."""

from __future__ import annotations

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from migrate.findings import CODES, Finding, Impact, Location, Severity
from migrate.phrasing import pluralize
from migrate.report.outcome import Outcome, UnitRow

# The warnings that cost a test or want a decision. They follow the errors, in this order.
_URGENT_CODES = ("will-not-run", "old-layout", "keyed-body", "assumed-target", "possible-match")
_IMPACT_TITLES: dict[Impact, str] = {
    "breaks": "A script or program would no longer run the same tests",
    "unknown": "Code has a name that moved, and may mean something else by it",
    "prose": "A document or comment names something that moved",
}


class FindingLocator:
    """Points a finding at a file that exists: the old one in a preview, and later the new one."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._actions_done: dict[str, str] = {}
        if outcome.is_written:
            self._actions_done = dict(outcome.changes)
        self._unit_by_path: dict[str, UnitRow] = {}
        for unit in outcome.units:
            for path in (unit.path, *unit.sources):
                self._unit_by_path[path] = unit

    def get_unit(self, found: Finding) -> UnitRow | None:
        """Return the unit that the finding's file belongs to, if any."""
        return self._unit_by_path.get(found.path)

    def locate(self, found: Finding) -> Location:
        """Return the place that a reader should open."""
        if found.result and self._has_new_text(found.result.path):
            return found.result
        unit = self.get_unit(found)
        if unit and self._is_gone(found.path) and self._has_new_text(unit.path):
            return Location(unit.path, 1)
        return Location(found.path, found.line)

    def _has_new_text(self, path: str) -> bool:
        if self._outcome.command == "verify":
            return not self._is_gone(path)
        return self._actions_done.get(path) in ("create", "modify")

    def _is_gone(self, path: str) -> bool:
        if self._outcome.command == "verify":
            return not os.path.lexists(self._outcome.root / path)
        return self._actions_done.get(path) == "delete"


class FindingCategory(NamedTuple):
    """What the findings under one heading have in common. Only references have an impact."""

    code: str
    severity: Severity
    impact: Impact | None

    @property
    def name(self) -> str:
        """Its name in a report, such as `stale-reference, prose`."""
        if self.impact:
            return f"{self.code}, {self.impact}"
        return self.code

    @property
    def is_grave(self) -> bool:
        """Whether it is an error, or a reference that breaks, which is shown like one."""
        return self.severity == "error" or self.impact == "breaks"


class ReportEntry(NamedTuple):
    """One line of a report: a finding, which may stand for more references in its file."""

    finding: Finding
    place: Location
    other_lines: tuple[int, ...] = ()  # one for each of those references

    @property
    def category(self) -> FindingCategory:
        return _categorize(self.finding)

    @property
    def was_renamed(self) -> bool:
        """Whether the file to open has another name than the one that the finding is about."""
        return posixpath.basename(self.finding.path) != posixpath.basename(self.place.path)

    @property
    def column(self) -> int:
        """The column of its place, or 1. A finding has one only in the file where it was found."""
        if self.place == (self.finding.path, self.finding.line):
            return max(self.finding.column, 1)
        return 1

    def format_message(self, max_lines: int | None = 5) -> str:
        """Return the finding's message, which names at most `max_lines` of the other lines."""
        found = self.finding
        message = found.message
        if self.was_renamed:
            message = f"(from {posixpath.basename(found.path)}:{found.line}) {message}"
        if not self.other_lines:
            return message

        lines = sorted(set(self.other_lines))
        named = ", ".join(map(str, lines[:max_lines]))
        if max_lines is not None and len(lines) > max_lines:
            named += ", ..."
        noun = "line" if len(lines) == 1 else "lines"
        return f"{message} (And {len(self.other_lines):,} more, on {noun} {named}.)"


class FindingGroup(NamedTuple):
    """The findings of one category, by path and line."""

    code: str
    severity: Severity
    impact: Impact | None
    entries: list[ReportEntry]
    accepted: int  # the number of accepted findings, which have no entry

    @property
    def category(self) -> FindingCategory:
        return FindingCategory(self.code, self.severity, self.impact)

    @property
    def name(self) -> str:
        return self.category.name

    @property
    def title(self) -> str:
        if self.impact:
            return _IMPACT_TITLES[self.impact]
        return CODES[self.code].title

    @property
    def is_urgent(self) -> bool:
        return self.category.is_grave or self.code in _URGENT_CODES

    @property
    def tally(self) -> str:
        """The group's counts, as in `920 in 61 files, 3 accepted`."""
        parts = []
        count = count_findings(self.entries)
        if count > len(self.entries):
            parts.append(f"{count:,} in {pluralize(len(self.entries), 'file')}")
        elif count:
            parts.append(f"{count:,}")
        if self.accepted:
            parts.append(f"{self.accepted:,} accepted")
        return ", ".join(parts)


def group_findings(outcome: Outcome, *, with_accepted: bool = False) -> list[FindingGroup]:
    """Return the findings by category, with the gravest category first."""
    locator = FindingLocator(outcome)
    entries = []
    accepted: Counter[FindingCategory] = Counter()
    for found in sorted(outcome.findings):
        if with_accepted or _is_listed(found):
            entries.append(ReportEntry(found, locator.locate(found)))
        else:
            accepted[_categorize(found)] += 1

    by_category = defaultdict(list)
    for entry in _fold_references(entries):
        by_category[entry.category].append(entry)

    groups = []
    for category in dict.fromkeys([*by_category, *accepted]):
        groups.append(FindingGroup(*category, by_category[category], accepted[category]))
    return sorted(groups, key=_rank_group)


def count_findings(entries: Iterable[ReportEntry]) -> int:
    """Return how many findings the entries stand for."""
    return sum(1 + len(entry.other_lines) for entry in entries)


def sort_breaks_first(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings in the order for programs: what breaks, then by path and line."""
    return sorted(findings, key=lambda found: (found.impact != "breaks", found))


def _is_listed(found: Finding) -> bool:
    """Return whether a report lists the finding.

    An accepted warning is only counted. An error is always listed, and so is an accepted code that
    excuses a difference in the proof, since it changes what a device runs.
    """
    changes_a_run = found.severity == "error" or CODES[found.code].permits is not None
    return changes_a_run or not found.accepted


def _categorize(found: Finding) -> FindingCategory:
    if found.code == "stale-reference":
        return FindingCategory(found.code, found.severity, found.impact or "unknown")
    return FindingCategory(found.code, found.severity, None)


def _fold_references(entries: Iterable[ReportEntry]) -> list[ReportEntry]:
    """Of a file's references that do not break, let the gravest stand for all.

    One document can name hundreds of moved files, and would bury every other finding.
    """
    folded = []
    references_by_file = defaultdict(list)
    for entry in entries:
        if entry.category.impact in ("unknown", "prose"):
            references_by_file[entry.place.path].append(entry)
        else:
            folded.append(entry)
    for references in references_by_file.values():
        references.sort(key=lambda entry: entry.finding.impact == "prose")
        folded.append(fold_entries(references))
    return folded


def fold_entries(entries: list[ReportEntry]) -> ReportEntry:
    """Return the first of one file's entries, standing for the others too."""
    first, *others = entries
    return first._replace(other_lines=tuple(entry.place.line for entry in others))


def _rank_group(group: FindingGroup) -> tuple[int, ...]:
    """Order: references that break, errors, urgent warnings, the others, and last prose.

    A group in which everything is accepted comes after all of these.
    """
    urgency = len(_URGENT_CODES)
    if group.code in _URGENT_CODES:
        urgency = _URGENT_CODES.index(group.code)
    return (
        not group.entries,
        group.impact != "breaks",
        group.severity != "error",
        urgency,
        group.impact != "unknown",
        group.impact == "prose",
        list(CODES).index(group.code),
    )
