"""Sort the findings by the unit or file that they are about, for reports that show each."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from migrate.analysis.outline import MARKS, Outline, build_outline
from migrate.findings import Finding, Refusal
from migrate.model.trail import is_legacy
from migrate.report.listing import FindingGroup, FindingLocator, ReportEntry
from migrate.report.outcome import Outcome, UnitRow
from migrate.source import Document, read_all, readable

# A warning that nearly every trail has does not make one stand out.
_ROUTINE_CODES = ("tools-block", "retired-tool", "kept-as-comment", "stale-reference")


@dataclass
class ReportSubject:
    """A unit, or a file that has findings and belongs to none."""

    path: str
    unit: UnitRow | None = None
    has_result: bool = False  # a unit that `convert` refused has none
    entries: list[ReportEntry] = field(default_factory=list)  # the gravest first
    findings: list[Finding] = field(default_factory=list)  # the accepted ones too

    @property
    def has_failed(self) -> bool:
        if self.unit is not None and not self.unit.ok:
            return True
        return any(
            entry.finding.severity == "error" or entry.finding.impact == "breaks"
            for entry in self.entries
        )

    @property
    def needs_a_look(self) -> bool:
        return self.has_failed or bool(self.entries)

    @property
    def is_trail_with_result(self) -> bool:
        return self.unit is not None and self.unit.kind == "trails" and self.has_result


def list_subjects(outcome: Outcome, groups: Iterable[FindingGroup]) -> list[ReportSubject]:
    """Return what a report is about: each unit, and each other file that has findings.

    Those that failed come first, then those that need a look, then the rest; each by path.
    """
    subjects = {}
    for row in outcome.units:
        # What `verify` judges exists, even if it is not faithful.
        has_result = row.ok or outcome.command == "verify"
        subjects[row.path] = ReportSubject(row.path, row, has_result)

    locator = FindingLocator(outcome)
    for group in groups:
        for entry in group.entries:
            unit = locator.get_unit(entry.finding)
            path = unit.path if unit else entry.finding.path
            subjects.setdefault(path, ReportSubject(path)).entries.append(entry)
    for found in outcome.findings:
        unit = locator.get_unit(found)
        if unit:
            subjects[unit.path].findings.append(found)
    return sorted(subjects.values(), key=_rank_subject)


def read_outline(outcome: Outcome, subject: ReportSubject) -> Outline | None:
    """Return the outline of a trail, or None unless its old files and unified result all read."""
    unit, contents = subject.unit, outcome.contents
    if unit is None or contents is None or not subject.is_trail_with_result:
        return None
    try:
        (result,) = _read_documents(contents.after, [unit.path])
        if is_legacy(result):
            return None
        before = _read_documents(contents.before, unit.sources)
        return build_outline(before, result, contents.options_for, subject.findings)
    except Refusal:
        return None


def list_marks(trail: Outline) -> list[str]:
    """Return the marks that an outline's steps have, in the order of the legend."""
    used: set[str] = set()
    for row in trail.rows:
        used.update(row.marks)
    return [mark for mark in MARKS if mark in used]


def _read_documents(read: Callable[[str], bytes | Finding], paths: Iterable[str]) -> list[Document]:
    contents = {path: read(path) for path in paths}
    return readable(read_all(contents).values())


def _rank_subject(subject: ReportSubject) -> tuple[bool, bool, bool, str]:
    is_routine = all(entry.finding.code in _ROUTINE_CODES for entry in subject.entries)
    return not subject.has_failed, not subject.entries, is_routine, subject.path
