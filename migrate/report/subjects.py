"""Sorts the findings by the unit or file that they are about, for reports that show each."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from migrate.analysis.outline import Outline, outline
from migrate.findings import Finding, Refusal
from migrate.model.legacy import is_legacy
from migrate.report.listing import Entry, Group, Places
from migrate.report.outcome import Outcome, UnitRow
from migrate.source import Document
from migrate.source.reading import read_all, readable

# A warning that nearly every trail has does not make one stand out.
_ROUTINE = ("tools-block", "retired-tool", "kept-as-comment", "stale-reference")


@dataclass
class Subject:
    """A unit, or a file that has findings and belongs to none."""

    path: str
    unit: UnitRow | None = None
    has_result: bool = False  # a unit that `convert` refused has none
    entries: list[Entry] = field(default_factory=list)  # the gravest first
    findings: list[Finding] = field(default_factory=list)  # the accepted ones too

    @property
    def has_failed(self) -> bool:
        return (self.unit is not None and not self.unit.ok) or any(
            entry.finding.severity == "error" or entry.finding.impact == "breaks"
            for entry in self.entries
        )

    @property
    def needs_a_look(self) -> bool:
        return self.has_failed or bool(self.entries)


def subjects(outcome: Outcome, grouped: Iterable[Group]) -> list[Subject]:
    """What a report is about: each unit, and each other file that has findings.

    Those that failed come first, then those that need a look, then the rest; each by path.
    """
    places = Places(outcome)
    judged = outcome.command == "verify"
    found = {unit.path: Subject(unit.path, unit, unit.ok or judged) for unit in outcome.units}

    def about(finding: Finding) -> Subject:
        path = unit.path if (unit := places.unit(finding)) else finding.path
        return found.setdefault(path, Subject(path))

    for group in grouped:
        for entry in group.entries:
            about(entry.finding).entries.append(entry)
    for finding in filter(places.unit, outcome.findings):
        about(finding).findings.append(finding)
    return sorted(found.values(), key=_rank)


def outline_of(outcome: Outcome, subject: Subject) -> Outline | None:
    """The subject's outline.

    None unless it is a trail whose old files and unified result can all be read.
    """
    unit, contents = subject.unit, outcome.contents
    if not (unit and contents and subject.has_result) or unit.kind != "trails":
        return None
    try:
        (result,) = _documents(contents.after, [unit.path])
        if is_legacy(result):
            return None
        before = _documents(contents.before, unit.sources)
        return outline(before, result, contents.options_for, subject.findings)
    except Refusal:
        return None


def _documents(read: Callable[[str], bytes | Finding], paths: Iterable[str]) -> list[Document]:
    return readable(read_all({path: read(path) for path in paths}).values())


def _rank(subject: Subject) -> tuple[bool, bool, bool, str]:
    is_routine = all(entry.finding.code in _ROUTINE for entry in subject.entries)
    return not subject.has_failed, not subject.entries, is_routine, subject.path
