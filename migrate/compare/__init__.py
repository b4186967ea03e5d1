"""Judge a migration that anyone made, by comparing the files with an earlier state of them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from migrate.compare.definitions import changed_definitions
from migrate.compare.devices import judge_trail
from migrate.compare.files import Files
from migrate.compare.flat import FlatCase, judge_case
from migrate.compare.keyed import pair_keyed
from migrate.compare.migration import Migration
from migrate.compare.trails import pair_trails
from migrate.compare.trees import Trees
from migrate.compare.verdict import Verdict
from migrate.findings import Finding, finding
from migrate.references.afterwards import pointing_at_old
from migrate.settings.load import Settings, UsageError
from migrate.workspace.baseline import open_baseline
from migrate.workspace.discover import discover, relative, remaining
from migrate.workspace.workers import run_all

Case = Migration | FlatCase  # files that are paired, and wait for their verdict

_BATCH = 40  # cases: enough to be worth a message to a worker


@dataclass(frozen=True)
class Comparison:
    """A verdict for each test, waypoint and edge whose files changed."""

    files: Files
    count: int  # of the files below the PATHs
    verdicts: list[Verdict]
    findings: list[Finding]


@contextmanager
def compare(places: Sequence[Path], against: str, settings: Settings) -> Iterator[Comparison]:
    """Judge the files below `places` against a git revision, or a copy of them as they were.

    The old files can be read until the context ends.
    """
    present = remaining(places)
    selection = discover(present, settings, out=Path(against).resolve())
    with open_baseline(against, present, selection.root) as baseline:
        for gone in (place for place in places if place not in present):
            start = relative(str(gone), selection.root) + "/"
            if not any(f"{path}/".startswith(start) for path in baseline.paths):
                raise UsageError(f"{os.path.relpath(gone)!r} exists neither here nor in {against}")
        trees = Trees(baseline, selection, places, settings)
        if settings.merge_twins:
            from migrate.compare.twins import renames_in

            trees.files = replace(trees.files, renames=renames_in(trees))
        verdicts = _verdicts(trees, settings.jobs)
        marked = selection.options_for.marked
        findings = {marked(found, (v.path, *v.sources)) for v in verdicts for found in v.findings}
        findings.update(selection.findings, map(marked, baseline.findings))
        findings.update(map(marked, map(_ignored, trees.uncommitted(v.path for v in verdicts))))
        findings.update(changed_definitions(baseline, trees))
        findings.update(pointing_at_old(selection, _moves(verdicts, trees), trees.existed))
        count = sum(trees.is_selected(path) for paths in selection.files.values() for path in paths)
        yield Comparison(trees.files, count, verdicts, sorted(findings))


def _verdicts(trees: Trees, jobs: int | None) -> list[Verdict]:
    verdicts: list[Verdict] = []
    cases: list[Case] = []
    for unit in (*pair_trails(trees), *pair_keyed(trees)):
        if not any(map(trees.is_selected, (unit.path, *unit.sources))):
            continue
        if isinstance(unit, Verdict):
            verdicts.append(unit)
        else:
            cases.append(unit)
    batches = [cases[at : at + _BATCH] for at in range(0, len(cases), _BATCH)]
    for _, judged in run_all(partial(_judge, trees.files), batches, jobs):
        verdicts += judged
    verdicts = [replace(v, sources=tuple(map(trees.files.origin, v.sources))) for v in verdicts]
    return sorted(verdicts, key=lambda verdict: (verdict.path, verdict.sources))


def _moves(verdicts: Sequence[Verdict], trees: Trees) -> dict[str, str]:
    """The file that took the place of each one that is gone."""
    packs = {**trees.trailmaps.manifests, **{old: new for new, old in trees.files.origins.items()}}
    moves = {old: new for old, new in packs.items() if trees.is_selected(new)}
    moves.update((old, verdict.path) for verdict in verdicts for old in verdict.sources)
    return {old: new for old, new in moves.items() if not trees.exists(old) and trees.exists(new)}


def _ignored(path: str) -> Finding:
    message = (
        "Git would leave this new file out of a commit, which would then lose the test. "
        "Remove the ignore rule, or add the file with `git add --force`."
    )
    return finding("ignored-file", path, 1, message)


def _judge(files: Files, cases: Sequence[Case]) -> list[Verdict]:
    return [
        judge_trail(case, files) if isinstance(case, Migration) else judge_case(case, files)
        for case in cases
    ]
