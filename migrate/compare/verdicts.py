"""Read the files of each pair, check that the new ones load, and hand them to the judge."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from migrate.analysis.outline import Outline, build_outline
from migrate.compare.trees import TreeReader
from migrate.conversion import Kind, Options, ParsedFiles, kind_of
from migrate.findings import Finding, Location, Refusal
from migrate.lineage import UNIFIED_NAME
from migrate.model.keyed import read_keyed_file
from migrate.model.trail import is_legacy
from migrate.proof import Circumstances, judge
from migrate.proof.case import Renames, apply_renames
from migrate.proof.keyed import was_split
from migrate.proof.places import place_findings
from migrate.schema import find_rejections, find_unsupported, load_failures
from migrate.source import Document
from migrate.upgrade.problems import find_problems, find_spread_rejections


class TrailPair(NamedTuple):
    """The paths of one test, before and after."""

    sources: Sequence[str]
    files: Sequence[str] = ()  # in its directory now, under names that devices pick
    moved: str | None = None  # the file for the devices that find none of their own there
    neighbours: Sequence[str] = ()  # names of files that are not judged, but still serve devices
    unchanged: Collection[str] = ()  # those of `files` that are as they were
    by_path: bool = False  # it was run by its path, and not picked by a device's name

    @property
    def path(self) -> str:
        """The new file that stands for the test."""
        if self.moved:
            return self.moved
        for file in self.files:
            if posixpath.basename(file) == UNIFIED_NAME:
                return file
        return self.files[0]


class KeyedPair(NamedTuple):
    """The old files of a waypoint or an edge, and the file at `path` that stands for them now."""

    sources: Sequence[str]
    path: str
    findings: Sequence[Finding] = ()  # that were made while the files were paired
    parts: Sequence[str] = ()  # the other files, if a keyed one was split


@dataclass(frozen=True)
class Verdict:
    """What is found about one unit. `path` stands for it now, or is its old file if none does."""

    kind: Kind
    path: str
    sources: tuple[str, ...]
    findings: Sequence[Finding]
    devices: Mapping[str, str] = field(default_factory=dict)
    dead_calls: int = 0  # what the target would not run, however faithfully it was migrated
    lacks_script: bool = False  # a keyed edge outside any trailmap, which nothing runs
    outline: Outline | None = None  # of a trail, if the report will show it

    @property
    def ok(self) -> bool:
        return all(found.severity != "error" for found in self.findings)


def judge_pairs(reader: TreeReader, pairs: Sequence[TrailPair | KeyedPair]) -> list[Verdict]:
    """Return a verdict for each pair. This is a worker's task."""
    verdicts = []
    for pair in pairs:
        try:
            if isinstance(pair, TrailPair):
                verdict = _judge_trail(pair, reader)
            else:
                verdict = _judge_keyed(pair, reader)
            verdict = _count_dead_parts(verdict, reader)
        except Refusal as refusal:
            verdict = make_verdict(pair.path, pair.sources, refusal.findings)
        if isinstance(pair, KeyedPair):
            verdict = replace(verdict, findings=[*pair.findings, *verdict.findings])
        verdicts.append(verdict)
    return verdicts


def make_verdict(path: str, sources: Sequence[str], findings: Sequence[Finding]) -> Verdict:
    """Return a verdict of the kind that the path shows."""
    return Verdict(kind_of(posixpath.basename(path)) or "trails", path, tuple(sources), findings)


def _judge_trail(pair: TrailPair, reader: TreeReader) -> Verdict:
    """Return the verdict for one test. Raises Refusal if a file cannot be read or loaded."""
    options = reader.options_for(pair.sources[0])
    # `--accept CODE:GLOB` holds for the test if it names any of its files.
    for path in (*pair.sources[1:], pair.path):
        options = replace(options, accept=options.accept | reader.options_for(path).accept)
    old = [reader.parse_old(path) for path in pair.sources]
    new_paths = dict.fromkeys([pair.path, *pair.files])  # the one that stands for the test is first
    new = [reader.parse_new(path) for path in new_paths]
    findings = []
    for document in new:
        if document.path not in pair.unchanged:
            _require_loading(old, document, options)
            findings += _report_spread_rejections(old, document, options)

    directory = posixpath.dirname(pair.sources[0])
    circumstances = Circumstances(
        by_path=pair.by_path,
        first_serves_all=pair.moved is not None,
        neighbours=pair.neighbours,
        read_neighbour=lambda name: reader.parse_new(posixpath.join(directory, name)),
        unchanged=pair.unchanged,
        renames=reader.renames,
    )
    judgement = judge(old, new, options, circumstances)
    for found in place_findings(judgement.findings, old, new, options.lineage):
        if found.code == "shadowed-trail":
            findings.append(replace(found, severity=reader.leftover_severity))
        else:
            findings.append(found)
    outline = None
    if options.wants_outline:
        parsed = ParsedFiles(old, new[0], pair.neighbours)
        outline = build_outline(parsed, reader.options_for, findings)
    sources = tuple(pair.sources)
    return Verdict("trails", pair.path, sources, findings, judgement.devices, outline=outline)


def _judge_keyed(pair: KeyedPair, reader: TreeReader) -> Verdict:
    """Return the verdict for one waypoint or edge. Raises Refusal if a file cannot be read."""
    options = reader.options_for(pair.sources[0])
    old = [reader.parse_old(path) for path in pair.sources]
    new = [reader.parse_new(path) for path in (pair.path, *pair.parts)]
    own_options = {reader.get_origin(path): reader.options_for(path) for path in pair.sources}
    circumstances = Circumstances(renames=reader.renames, own_options=own_options)
    findings = list(judge(old, new, options, circumstances).findings)

    result = new[0]
    failures = []
    if _has_new_data(old, result, reader.renames) and not was_split(old, result):
        failures = load_failures(old, result, options)
    if failures:
        # A file that does not load runs nothing, so what else differs in it is only noise.
        findings = [found for found in findings if found.code in ("comment-lost", "no-platform")]
        findings += _mark_as_result(failures)
    placed = place_findings(findings, old, new, options.lineage)
    return make_verdict(pair.path, pair.sources, placed)


def _has_new_data(old: Sequence[Document], result: Document, renames: Renames) -> bool:
    """Return whether the result differs from an old file in more than the ids of merged twins."""
    return any(apply_renames(file, renames, ()).data != result.data for file in old)


def _count_dead_parts(verdict: Verdict, reader: TreeReader) -> Verdict:
    """Return the verdict with what the target would not run, even of a faithful result."""
    result = reader.parse_new(verdict.path)
    options = reader.options_for(verdict.path)
    if not verdict.ok or verdict.kind == "waypoints" or is_legacy(result):
        return verdict
    is_keyed = verdict.kind != "trails" and read_keyed_file(result).is_keyed
    if is_keyed and not options.in_trailmap:
        return replace(verdict, lacks_script=True)
    problems = find_problems(result, options).problems
    dead_calls = sum(problem.code == "will-not-run" for problem in problems)
    return replace(verdict, dead_calls=dead_calls + len(find_unsupported(result, options)))


def _require_loading(old: Sequence[Document], new: Document, options: Options) -> None:
    """Raise Refusal if the migration made a trail that Trailblaze would not load."""
    if is_legacy(new):
        failures = find_rejections(new, as_source=True)
        if failures and any(find_rejections(document, as_source=True) for document in old):
            return  # it was broken before
    else:
        failures = load_failures(old, new, options)
    if failures:
        raise Refusal(*_mark_as_result(failures))


def _report_spread_rejections(
    old: Sequence[Document], new: Document, options: Options
) -> list[Finding]:
    """Return the bad calls that stopped one device's file from loading, and now stop them all."""
    if is_legacy(new):
        return []
    problems = find_spread_rejections(old, new, options)
    return _mark_as_result([problem.finding(new) for problem in problems])


def _mark_as_result(findings: Sequence[Finding]) -> list[Finding]:
    """Return findings about a new file, with their own place as `result`."""
    return [replace(found, result=Location(found.path, found.line)) for found in findings]
