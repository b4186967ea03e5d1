"""The `verify` command: pair the files with an earlier state of them, and have each pair judged."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from migrate.compare.keyed import find_renames, pair_keyed
from migrate.compare.rewritten import find_rewritten_files
from migrate.compare.trails import pair_trails
from migrate.compare.trees import BothTrees, TreeReader, parse_readable, try_parse
from migrate.compare.verdicts import KeyedPair, TrailPair, Verdict, judge_pairs
from migrate.edge_scripts.stage import take_survey
from migrate.edge_scripts.staleness import report_missing, report_unlisted
from migrate.edge_scripts.survey import WantedScript
from migrate.findings import Finding, Refusal, finding, say_once
from migrate.model.pack import GENERATED, TOOL_SUFFIX
from migrate.model.trail import is_legacy
from migrate.pins.target import report_pins
from migrate.proof import Circumstances, judge
from migrate.references.afterwards import find_breaks
from migrate.settings.load import UsageError
from migrate.settings.table import FORMATS_WITH_CONTENTS, Settings
from migrate.workspace.baseline import Baseline, open_baseline
from migrate.workspace.discover import Selection, discover, find_existing
from migrate.workspace.paths import make_relative
from migrate.workspace.tree import Tree
from migrate.workspace.workers import run_all

_BATCH_SIZE = 40  # pairs: enough to be worth a message to a worker


@dataclass(frozen=True)
class Comparison:
    """A verdict for each test, waypoint and edge whose files changed."""

    files: TreeReader
    count: int  # of the files below the PATHs
    verdicts: list[Verdict]
    findings: list[Finding]
    rewritten: Mapping[str, bytes]  # the patch of each edited script, if the report shows those


@contextmanager
def compare(places: Sequence[Path], against: str, settings: Settings) -> Iterator[Comparison]:
    """Judge the files below `places` against a git revision, or a copy of them as they were.

    The old files can be read until the context ends.
    """
    present = find_existing(places)
    selection = discover(present, settings, out=Path(against).resolve())
    with open_baseline(against, present, selection.root) as baseline:
        for place in places:
            if place not in present:
                _expect_in_baseline(place, selection.root, baseline, against)
        selection.options_for.known.add_former_files(baseline.paths)
        trees = BothTrees(baseline, selection, places, settings)
        if settings.merge_twins:
            trees.reader = replace(trees.reader, renames=find_renames(trees))
        verdicts = _judge_units(trees, settings.jobs)
        verdicts = _add_script_verdicts(verdicts, selection, settings)

        findings = _collect_findings(verdicts, trees, baseline, selection)
        if settings.pinning.errors and _has_unified_trail(verdicts, trees.reader):
            findings.update(report_pins(selection, settings))
        findings.update(_judge_definitions(baseline, trees))
        moves = _find_moves(verdicts, trees)
        findings.update(find_breaks(selection, settings, moves, baseline))

        count = sum(map(trees.is_selected, selection.paths))
        rewritten = {}
        if settings.format in FORMATS_WITH_CONTENTS:
            rewritten = find_rewritten_files(selection, present, against)
        yield Comparison(trees.reader, count, verdicts, say_once(findings), rewritten)


def _collect_findings(
    verdicts: Sequence[Verdict], trees: BothTrees, baseline: Baseline, selection: Selection
) -> set[Finding]:
    """Return the findings of the verdicts and of listing both trees, with `--accept` applied."""
    options_for = selection.options_for
    findings = set(selection.findings)
    for verdict in verdicts:
        for found in verdict.findings:
            findings.add(options_for.mark_accepted(found, (verdict.path, *verdict.sources)))
    for found in baseline.findings:
        findings.add(options_for.overrule(found))
    for path in trees.find_ignored_results(verdict.path for verdict in verdicts):
        findings.add(options_for.overrule(_report_ignored(path)))
    return findings


def _expect_in_baseline(place: Path, root: Path, baseline: Baseline, against: str) -> None:
    """Raise UsageError unless a PATH that is gone existed before the migration."""
    prefix = make_relative(str(place), root) + "/"
    if not any(f"{path}/".startswith(prefix) for path in baseline.paths):
        raise UsageError(f"{os.path.relpath(place)!r} exists neither here nor in {against}")


def _has_unified_trail(verdicts: Sequence[Verdict], reader: TreeReader) -> bool:
    """Return whether a judged trail is unified. After `split` none is, and an old pin is right."""
    paths = [verdict.path for verdict in verdicts if verdict.kind == "trails"]
    return not all(map(is_legacy, parse_readable(reader.parse_new, paths)))


def _judge_units(trees: BothTrees, jobs: int | None) -> list[Verdict]:
    """Return a verdict for each selected test, waypoint and edge that changed."""
    verdicts: list[Verdict] = []
    pairs: list[TrailPair | KeyedPair] = []
    for unit in (*pair_trails(trees), *pair_keyed(trees)):
        if not trees.is_any_selected([unit.path, *unit.sources]):
            continue
        if isinstance(unit, Verdict):  # nothing took its place
            verdicts.append(unit)
        else:
            pairs.append(unit)
    batches = []
    for start in range(0, len(pairs), _BATCH_SIZE):
        batches.append(pairs[start : start + _BATCH_SIZE])
    for _, judged in run_all(partial(judge_pairs, trees.reader), batches, jobs):
        verdicts += judged

    # The report names an old file by the path that it had, before its pack moved.
    reported = []
    for verdict in verdicts:
        origins = tuple(map(trees.reader.get_origin, verdict.sources))
        reported.append(replace(verdict, sources=origins))
    return _sort_by_path(reported)


def _sort_by_path(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return sorted(verdicts, key=lambda verdict: (verdict.path, verdict.sources))


def _judge_definitions(baseline: Baseline, trees: BothTrees) -> Iterator[Finding]:
    """Yield an error for each manifest or tool file of a moved pack that is gone or differs.

    A tool file that has not moved is judged too if it has a body, since `convert` upgrades that.
    """
    trailmaps = trees.trailmaps
    for old in sorted(baseline.definitions):
        new = trailmaps.moved_manifests.get(old) or trailmaps.follow(old)
        if not trees.is_any_selected([old, new]):
            continue
        if new == old and not _has_body(trees, old):
            continue
        if trees.is_excluded(old) or trees.is_excluded(new):
            continue
        if not trees.exists(new):
            message = f"Its pack has moved, and there is no {new}, so calls of this tool fail."
            yield finding("test-vanished", old, 1, f"{message} Move it there.")
        elif trees.reader.read_old(old) != trees.reader.read_new(new):
            yield from _judge_definition(old, new, trees)


def _judge_definition(old: str, new: str, trees: BothTrees) -> Sequence[Finding]:
    """Return how a manifest or a tool file differs. A manifest may list the generated scripts."""
    generated = (trees.reader.root / new).parent / GENERATED
    circumstances = Circumstances(scripts={file.stem for file in generated.glob("*.ts")})
    try:
        before = trees.parse_old(old)
        after = trees.parse_new(new)
        return judge([before], [after], trees.options_for(new), circumstances).findings
    except Refusal as refusal:
        return refusal.findings


def _has_body(trees: BothTrees, path: str) -> bool:
    """Return whether a file is a `*.tool.yaml` with a `tools:` body."""
    if not path.endswith(TOOL_SUFFIX):
        return False
    document = try_parse(trees.parse_new, path)
    return document is not None and bool(document.root.get("tools"))


def _find_moves(verdicts: Sequence[Verdict], trees: BothTrees) -> dict[str, str]:
    """Return the file that took the place of each one that is gone."""
    moved_with_packs = dict(trees.trailmaps.moved_manifests)
    for new, old in trees.reader.origins.items():
        moved_with_packs[old] = new
    successors = {old: new for old, new in moved_with_packs.items() if trees.is_selected(new)}
    for verdict in verdicts:
        for source in verdict.sources:
            successors[source] = verdict.path
    moves = {}
    for old, new in successors.items():
        if not trees.exists(old) and trees.exists(new):
            moves[old] = new
    return moves


def _report_ignored(path: str) -> Finding:
    message = (
        "Git would leave this new file out of a commit, which would then lose the test. "
        "Remove the ignore rule, or add the file with `git add --force`."
    )
    return finding("ignored-file", path, 1, message)


# Generated scripts


def _add_script_verdicts(
    verdicts: Sequence[Verdict], selection: Selection, settings: Settings
) -> list[Verdict]:
    """Return the verdicts, with the findings about each edge's generated script added.

    An edge's verdict says that it does what its old files did, and now that its script does too.
    An unchanged edge gets a verdict only if its script is wrong.
    """
    survey = take_survey(Tree(selection), settings)
    if survey is None:
        return list(verdicts)
    changed = {verdict.path for verdict in verdicts}
    found_by_path = {}
    added = []
    for script in survey.scripts:
        file = script.definition.file
        if file.path in changed:
            found_by_path[file.path] = _judge_script(script)
        elif script.present or script.trailmap.is_listed(file.id):
            found = _judge_script(script)
            if found:
                added.append(Verdict(file.kind, file.path, (file.path,), found))
    for path, refusal in survey.unreadable.items():
        found_by_path[path] = list(refusal.findings)
    for verdict in verdicts:
        # Where the edge itself fails, its script's failures would only repeat that.
        if verdict.ok and verdict.path in found_by_path:
            verdict = replace(verdict, findings=[*verdict.findings, *found_by_path[verdict.path]])
        added.append(verdict)
    return _sort_by_path(added)


def _judge_script(script: WantedScript) -> list[Finding]:
    """Return how a script is missing, unlisted, or at odds with its definition."""
    if script.present is None:
        found = [report_missing(script)]
        if script.is_blocked:
            found = script.findings  # they say why there can be no script
        if _is_from_before_scripts(script):
            return [replace(each, severity="warning") for each in found]
        return found
    found = script.findings + script.judge(script.present.text)
    if script.lacks_listing:
        found.append(report_unlisted(script))
    return found


def _is_from_before_scripts(script: WantedScript) -> bool:
    """Return whether version 0.1 may have keyed the edge: it did so if no target was named."""
    trailmap = script.trailmap
    has_trace = bool(trailmap.generated) or trailmap.is_listed(script.definition.id)
    return script.options.target is None and not has_trace
