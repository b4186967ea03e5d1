"""Sort the findings by the unit or file that they are about, for reports that show each."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from migrate.analysis.outline import Outline, build_outline
from migrate.conversion import ParsedFiles
from migrate.findings import Finding, Refusal
from migrate.report.listing import FindingGroup, ReportEntry
from migrate.report.outcome import Outcome, UnitRow
from migrate.report.verdict import count_places, is_surely_dead
from migrate.source import Content, read_all, require_documents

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
    lacks_script: bool = False  # it is a keyed edge outside any trailmap

    @property
    def old_paths(self) -> tuple[str, ...]:
        """The files that it is made from, or else its own path."""
        if self.unit is None:
            return (self.path,)
        return self.unit.sources

    @property
    def all_paths(self) -> list[str]:
        """Its own path, and then the other files that it is made from."""
        return list(dict.fromkeys([self.path, *self.old_paths]))

    @property
    def title(self) -> str:
        """Its name in a report. A unit that was not converted goes by files that exist."""
        if self.has_result or self.path in self.old_paths:
            return self.path
        return posixpath.commonpath(self.old_paths) or ", ".join(self.old_paths)

    @property
    def has_failed(self) -> bool:
        if self.unit is not None and not self.unit.ok:
            return True
        return any(entry.category.is_grave for entry in self.entries)

    @property
    def dead_count(self) -> int:
        """Its share of the verdict's things that will not run."""
        if self.lacks_script:
            return 1
        count = count_places(filter(is_surely_dead, self.findings))
        if self.unit is not None:
            count += self.unit.dead_calls
        return count

    @property
    def needs_a_look(self) -> bool:
        if self.lacks_script or (self.unit is not None and self.unit.dead_calls):
            return True
        return self.has_failed or bool(self.entries)

    @property
    def is_trail_with_result(self) -> bool:
        return self.unit is not None and self.unit.kind == "trails" and self.has_result


class SubjectFiles(NamedTuple):
    """The old and the new files of a subject, by path."""

    before: Mapping[str, Content]
    after: Mapping[str, Content]


def list_subjects(outcome: Outcome, groups: Iterable[FindingGroup]) -> list[ReportSubject]:
    """Return what a report is about: each unit, and each other file that has findings.

    Those that failed come first, then those that need a look, then the rest; each by path.
    """
    subjects = {}
    for row in outcome.units:
        # What `verify` judges exists, even if it is not faithful.
        has_result = row.ok or outcome.command == "verify"
        subjects[row.path] = ReportSubject(row.path, row, has_result)

    subjects_by_file = defaultdict(list)
    for subject in subjects.values():
        for path in subject.all_paths:
            subjects_by_file[path].append(subject)

    for group in groups:
        for entry in group.entries:
            for copy in _spread_entry(entry):
                path = copy.finding.path
                if path not in subjects_by_file:
                    subjects[path] = ReportSubject(path)
                    subjects_by_file[path].append(subjects[path])
                for subject in subjects_by_file[path]:
                    subject.entries.append(copy)
    for path in outcome.scriptless_edges:
        subjects.setdefault(path, ReportSubject(path)).lacks_script = True
    for found in outcome.findings:
        for subject in subjects_by_file.get(found.path, ()):
            subject.findings.append(found)
    return sorted(subjects.values(), key=_rank_subject)


def read_files(outcome: Outcome, subject: ReportSubject) -> SubjectFiles:
    """Return a unit's old files and its result, as far as the report can read them."""
    contents = outcome.contents
    if subject.unit is None or contents is None:
        return SubjectFiles({}, {})
    before = {path: contents.before(path) for path in subject.old_paths}
    if not subject.has_result:
        return SubjectFiles(before, {})
    return SubjectFiles(before, {subject.path: contents.after(subject.path)})


def find_outline(outcome: Outcome, subject: ReportSubject) -> Outline | None:
    """Return the outline of a trail, or None unless its old files and unified result all read.

    For the HTML page, a unit brings its outline along, unless a later stage edited the trail.
    """
    if subject.unit is None or outcome.contents is None or not subject.is_trail_with_result:
        return None
    if outcome.command == "split":  # it makes legacy trails, which have no outline
        return None
    if subject.unit.outline:
        return subject.unit.outline
    files = read_files(outcome, subject)
    try:
        sources = require_documents(read_all(files.before).values())
        (result,) = require_documents(read_all(files.after).values())
    except Refusal:
        return None
    parsed = ParsedFiles(sources, result)
    return build_outline(parsed, outcome.contents.options_for, subject.findings)


def _spread_entry(entry: ReportEntry) -> list[ReportEntry]:
    """Return the entry, and a copy of it at each other place that its finding stands for."""
    entries = [entry]
    for place in entry.finding.also_at:
        copy = replace(entry.finding, path=place.path, line=place.line, result=None, also_at=())
        entries.append(ReportEntry(copy, place))
    return entries


def _rank_subject(subject: ReportSubject) -> tuple[bool, bool, bool, str]:
    """Order: failures, unusual warnings, routine warnings, and the rest."""
    is_routine = all(entry.finding.code in _ROUTINE_CODES for entry in subject.entries)
    return not subject.has_failed, not subject.needs_a_look, is_routine, subject.path
