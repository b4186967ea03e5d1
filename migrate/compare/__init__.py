"""Judge a migration that anyone made, by comparing the files with an earlier state of them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from migrate.compare.keyed import compare_edges, compare_waypoints
from migrate.compare.trails import compare_trails
from migrate.compare.trees import Trees
from migrate.compare.verdict import Verdict
from migrate.findings import Finding
from migrate.settings.load import Settings, UsageError
from migrate.workspace.baseline import open_baseline
from migrate.workspace.discover import discover, relative, remaining


@dataclass(frozen=True)
class Comparison:
    """A verdict for each test, waypoint and edge whose files changed."""

    root: Path
    files: int
    verdicts: list[Verdict]
    findings: list[Finding]


def compare(places: Sequence[Path], against: str, settings: Settings) -> Comparison:
    """`against` is a git revision, or a directory that holds the files as they were."""
    present = remaining(places)
    selection = discover(present, settings, out=Path(against).resolve())
    with open_baseline(against, present, selection.root) as baseline:
        for gone in (place for place in places if place not in present):
            start = relative(str(gone), selection.root) + "/"
            if not any(f"{path}/".startswith(start) for path in baseline.paths):
                raise UsageError(f"{os.path.relpath(gone)!r} exists neither here nor in {against}")
        trees = Trees(baseline, selection, places, settings)
        if settings.merge_twins:
            from migrate.compare.twins import renaming

            trees = Trees(baseline, selection, places, settings, renaming(trees))
        verdicts = [*compare_trails(trees), *compare_waypoints(trees), *compare_edges(trees)]
    verdicts = sorted(
        (v for v in verdicts if any(map(trees.is_selected, (v.path, *v.sources)))),
        key=lambda verdict: verdict.path,
    )
    marked = selection.options_for.marked
    findings = {marked(found, (v.path, *v.sources)) for v in verdicts for found in v.findings}
    files = sum(trees.is_selected(path) for paths in selection.files.values() for path in paths)
    return Comparison(selection.root, files, verdicts, sorted({*selection.findings, *findings}))
