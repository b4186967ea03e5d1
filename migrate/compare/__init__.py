"""The `verify` command: pair the files with an earlier state of them, and have each pair judged."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from migrate.compare.keyed import find_renames, pair_keyed
from migrate.compare.scripts import add_script_verdicts
from migrate.compare.trails import pair_trails
from migrate.compare.trees import BothTrees, TreeReader, parse_readable
from migrate.compare.verdicts import KeyedPair, TrailPair, Verdict, judge_pairs
from migrate.findings import Finding, Refusal, finding, say_once
from migrate.model.pack import GENERATED, TOOL_SUFFIX
from migrate.model.trail import is_legacy
from migrate.pins.target import report_pins
from migrate.proof import Circumstances, judge
from migrate.references.afterwards import find_breaks
from migrate.settings.load import UsageError
from migrate.settings.table import Settings
from migrate.workspace.baseline import Baseline, open_baseline
from migrate.workspace.discover import discover, find_existing
from migrate.workspace.paths import relative
from migrate.workspace.workers import run_all

_BATCH = 40  # pairs: enough to be worth a message to a worker


@dataclass(frozen=True)
class Comparison:
    """A verdict for each test, waypoint and edge whose files changed."""

    files: TreeReader
    count: int  # of the files below the PATHs
    verdicts: list[Verdict]
    findings: list[Finding]


@contextmanager
def compare(places: Sequence[Path], against: str, settings: Settings) -> Iterator[Comparison]:
    """Judge the files below `places` against a git revision, or a copy of them as they were.

    The old files can be read until the context ends.
    """
    present = find_existing(places)
    selection = discover(present, settings, out=Path(against).resolve())
    with open_baseline(against, present, selection.root) as baseline:
        for place in places:
            if place not in present and not _had(baseline, relative(str(place), selection.root)):
                raise UsageError(f"{os.path.relpath(place)!r} exists neither here nor in {against}")
        selection.options_for.known.add_former_files(baseline.paths)
        trees = BothTrees(baseline, selection, places, settings)
        if settings.merge_twins:
            trees.reader = replace(trees.reader, renames=find_renames(trees))
        verdicts = add_script_verdicts(_judge_units(trees, settings.jobs), selection, settings)

        mark_accepted = selection.options_for.mark_accepted
        findings = set(selection.findings)
        for verdict in verdicts:
            for found in verdict.findings:
                findings.add(mark_accepted(found, (verdict.path, *verdict.sources)))
        findings.update(map(selection.options_for.overrule, baseline.findings))
        for path in trees.left_out_of_commits([verdict.path for verdict in verdicts]):
            findings.add(selection.options_for.overrule(_ignored_file(path)))
        if settings.pinning.errors and _has_unified_trail(verdicts, trees.reader):
            findings.update(report_pins(selection, settings))
        findings.update(_judge_definitions(baseline, trees))
        moves = _find_moves(verdicts, trees)
        findings.update(find_breaks(selection, settings, moves, trees.reader.read_old))

        count = 0
        for paths in selection.files.values():
            count += sum(map(trees.is_selected, paths))
        yield Comparison(trees.reader, count, verdicts, say_once(findings))


def _had(baseline: Baseline, place: str) -> bool:
    """Return whether a file or directory existed before the migration."""
    return any(f"{path}/".startswith(f"{place}/") for path in baseline.paths)


def _has_unified_trail(verdicts: Sequence[Verdict], reader: TreeReader) -> bool:
    """Return whether a judged trail is unified. After `split` none is, and an old pin is right."""
    paths = [verdict.path for verdict in verdicts if verdict.kind == "trails"]
    return not all(map(is_legacy, parse_readable(reader.after, paths)))


def _judge_units(trees: BothTrees, jobs: int | None) -> list[Verdict]:
    verdicts: list[Verdict] = []
    pairs: list[TrailPair | KeyedPair] = []
    for unit in (*pair_trails(trees), *pair_keyed(trees)):
        if not trees.is_any_selected([unit.path, *unit.sources]):
            continue
        if isinstance(unit, Verdict):  # nothing took its place
            verdicts.append(unit)
        else:
            pairs.append(unit)
    batches = [pairs[at : at + _BATCH] for at in range(0, len(pairs), _BATCH)]
    for _, judged in run_all(partial(judge_pairs, trees.reader), batches, jobs):
        verdicts += judged
    for at, verdict in enumerate(verdicts):
        verdicts[at] = replace(verdict, sources=tuple(map(trees.reader.origin, verdict.sources)))
    return sorted(verdicts, key=lambda verdict: (verdict.path, verdict.sources))


def _judge_definitions(baseline: Baseline, trees: BothTrees) -> Iterator[Finding]:
    """Yield an error for each manifest or tool file of a moved pack that is gone or differs.

    A tool file that has not moved is judged too if it has a body, since `convert` upgrades that.
    """
    trailmaps, reader = trees.trailmaps, trees.reader
    for old in sorted(baseline.definitions):
        new = trailmaps.moved_manifests.get(old) or trailmaps.follow(old)
        if not trees.is_any_selected([old, new]) or (new == old and not _has_body(trees, old)):
            continue
        if trees.is_excluded(old) or trees.is_excluded(new):
            continue
        if not trees.exists(new):
            message = f"Its pack has moved, and there is no {new}, so calls of this tool fail."
            yield finding("test-vanished", old, 1, f"{message} Move it there.")
        elif reader.read_old(old) != reader.read_new(new):
            try:
                before, after = trees.before(old), trees.after(new)
                generated = (reader.root / new).parent / GENERATED
                listing = Circumstances(scripts={file.stem for file in generated.glob("*.ts")})
                yield from judge([before], [after], reader.options_for(new), listing).findings
            except Refusal as refusal:
                yield from refusal.findings


def _has_body(trees: BothTrees, path: str) -> bool:
    if not path.endswith(TOOL_SUFFIX):
        return False
    return any(file.root.get("tools") for file in parse_readable(trees.after, [path]))


def _find_moves(verdicts: Sequence[Verdict], trees: BothTrees) -> dict[str, str]:
    """Return the file that took the place of each one that is gone."""
    with_packs = dict(trees.trailmaps.moved_manifests)
    for new, old in trees.reader.origins.items():
        with_packs[old] = new
    moves = {old: new for old, new in with_packs.items() if trees.is_selected(new)}
    for verdict in verdicts:
        moves |= dict.fromkeys(verdict.sources, verdict.path)
    return {old: new for old, new in moves.items() if not trees.exists(old) and trees.exists(new)}


def _ignored_file(path: str) -> Finding:
    message = (
        "Git would leave this new file out of a commit, which would then lose the test. "
        "Remove the ignore rule, or add the file with `git add --force`."
    )
    return finding("ignored-file", path, 1, message)
