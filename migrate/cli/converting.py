"""`convert`, `split` and `migrate-trails`: make a plan, then show it or carry it out."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from migrate.cli import FAILED, options
from migrate.cli.batch import Batch
from migrate.cli.merge import convert_after_carrying, finish_gits_merge, review_finished_merge
from migrate.cli.output import choose_exit_code, print_patch, report_and_exit
from migrate.cli.progress import show_progress
from migrate.findings import Finding
from migrate.pins.target import apply_pins
from migrate.pipeline.repositories import divide_into_runs
from migrate.report import choose_default_format
from migrate.report.outcome import Contents, Mode, Outcome, UnitRow
from migrate.settings.table import FORMATS_WITH_CONTENTS, Settings
from migrate.workspace.discover import Selection, discover, find_common_directory, locate
from migrate.workspace.files import read_content
from migrate.workspace.git import find_head, find_work_tree, list_unignored
from migrate.workspace.lock import hold_lock
from migrate.workspace.memo import ask_ahead, reuse_listings
from migrate.workspace.paths import path_from

if TYPE_CHECKING:
    from migrate.pipeline.converter import Command
    from migrate.workspace.changes import Applied
    from migrate.workspace.plan import Plan

_CODES_OF_DROPPED_CONTENT = ("kept-as-comment", "reworded")

_mode_flags = options.combine(
    click.option("-n", "--dry-run", is_flag=True, help="Report what would change; write nothing."),
    click.option("--diff", is_flag=True, help="Print a patch for `git apply`; write nothing."),
    click.option("--check", is_flag=True, help="Exit with 1 if work is pending; write nothing."),
    click.option(
        "--out",
        metavar="DIR",
        type=click.Path(file_okay=False),
        help="Write the new files below DIR, and leave the sources.",
    ),
)


@click.command()
@options.paths
@_mode_flags
@options.setting_flags(*options.CONVERTING)
@options.reporting
def convert(**arguments: Any) -> None:
    """Convert legacy files to the unified format.

    Finds the trails, waypoints, shortcuts and trailheads below each PATH (default: .) and
    replaces them. A file is written only after proving that every device runs what it ran;
    otherwise it stays as it is, and the report says why.

    In the middle of git's merge, rebase or cherry-pick, it first carries one side's legacy
    edits into the files that the other has converted, as `merge` does.

    Options can be saved in trail-migrate.toml. GLOBs are written like .gitignore lines.
    """
    _run("convert", **arguments)


@click.command()
@options.paths
@_mode_flags
@options.setting_flags(*options.SELECTING, "accept", "jobs")
@options.reporting
def split(**arguments: Any) -> None:
    """Turn unified files back into legacy files.

    Each unified trail below PATH (default: .) becomes one file per classifier, and keyed
    waypoints, shortcuts and trailheads become flat again. Comments are kept. This is the way
    back for a team that is pinned to an old Trailblaze.
    """
    _run("split", **arguments)


@click.command("migrate-trails")
@click.argument(
    "directory", metavar="DIR", type=click.Path(exists=True, file_okay=False, readable=False)
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write. Default: DIR/trail.yaml.",
)
@click.option(
    "--fail-on-dropped-content",
    is_flag=True,
    help="Exit with 1 if a value could only be kept as a comment. The file is still written.",
)
@options.setting_flags("accept")
def migrate_trails(
    directory: str, output: Path | None, fail_on_dropped_content: bool, accept: tuple[str, ...]
) -> None:
    """Merge one directory, as Trailblaze's own migrator did.

    Reads every X.trail.yaml in DIR as the file of classifier X, writes one unified trail and
    keeps the inputs. Until you delete them, they hide trail.yaml from their devices.
    """
    from migrate.pipeline.one_directory import plan_directory

    settings = options.read_settings([directory], {"only": "trails", "accept": accept})
    plan = plan_directory(Path(directory), output, settings)
    outcome = _build_outcome(
        plan, plan.apply(), "convert", "out", [directory], plan.root, strict=False
    )
    outcome = replace(outcome, target=settings.target, pin=settings.pinning.source)
    has_dropped_content = any(
        found.code in _CODES_OF_DROPPED_CONTENT and not found.accepted for found in outcome.findings
    )
    if fail_on_dropped_content and has_dropped_content and not outcome.exit_code:
        click.echo("--fail-on-dropped-content: a value could only be kept as a comment.", err=True)
        outcome = replace(outcome, exit_code=FAILED, failing_codes=_CODES_OF_DROPPED_CONTENT)
    report_and_exit(outcome, "text", verbose=True)


def _run(
    command: Command,
    *,
    paths: Sequence[str],
    dry_run: bool,
    diff: bool,
    check: bool,
    out: str | None,
    verbose: bool,
    **flags: object,
) -> None:
    """Run the command in each repository, and report."""
    mode = _choose_mode(dry_run=dry_run, diff=diff, check=check, out=out)
    batch = Batch(paths, divide_into_runs(paths))
    format = batch.choose_format(flags)

    def run_one(own_paths: Sequence[str]) -> Outcome:
        out_directory = None
        if out:
            out_directory = batch.find_share(Path(os.path.realpath(out)), own_paths)
        own_flags = batch.exclude_others(own_paths, flags)
        own_flags["format"] = format or choose_default_format()
        run_as_usual = partial(
            _run_in_repository, command, own_paths, own_flags, mode, out_directory, batch.root
        )
        if command == "convert" and not out:
            merge_outcome = finish_gits_merge(own_paths, own_flags, mode, batch.root)
            if merge_outcome is not None:
                return convert_after_carrying(merge_outcome, run_as_usual)
        outcome = run_as_usual()
        if check and outcome.changes and not outcome.exit_code:
            return replace(outcome, exit_code=FAILED)
        return outcome

    outcome = batch.run(command, run_one, mode)
    if diff:
        # The note on where to apply it goes to stderr, which other formats need for themselves.
        root = outcome.root if format in (None, "text", "github") else None
        print_patch((unit.patch() for unit in outcome.units if unit.patch), root)
    report_and_exit(outcome, format, verbose=verbose)


def _run_in_repository(
    command: Command,
    paths: Sequence[str],
    flags: Mapping[str, object],
    mode: Mode,
    out: Path | None,
    patch_root: Path,
) -> Outcome:
    """Plan, and write unless it is a preview. The paths of the patches start at `patch_root`."""
    writes = mode in ("write", "out")
    places = locate(paths)
    applied = None
    with ExitStack() as lock:
        if writes:
            # Locking before planning lets a second run find the work done, not half done.
            lock.enter_context(hold_lock(find_common_directory(places), _say_waiting))
        with reuse_listings(), show_progress() as progress:
            settings = options.read_unpinned_settings(paths, flags)
            _list_files_ahead(places, settings)
            from migrate.pipeline.planner import make_plan  # imported while git is at work

            if command == "convert":  # `split` is the way back, so no pin is too old for it
                settings = apply_pins(settings, places)
            selection = discover(paths, settings, out)
            plan = make_plan(selection, settings, command, out, progress)
        if writes:
            applied = plan.apply_locked()

    outcome = _build_outcome(
        plan, applied, command, mode, paths, patch_root, strict=settings.strict
    )
    outcome = replace(outcome, flags=options.list_typed_flags())
    if command == "convert":
        outcome = replace(outcome, target=settings.target, pin=settings.pinning.source)
        outcome = review_finished_merge(outcome, selection, settings)
    if settings.format in FORMATS_WITH_CONTENTS:
        outcome = replace(outcome, contents=_open_contents(plan, selection))
        if outcome.in_git and outcome.is_final:
            # These are read after the work is committed, when HEAD no longer has the old files.
            commit = find_head(plan.root) or "HEAD"
            outcome = replace(outcome, base=commit[:12])
    return outcome


def _list_files_ahead(places: Sequence[Path], settings: Settings) -> None:
    """Have git list the repository, which the search for pins needs first."""
    top = find_work_tree(find_common_directory(places))
    if top is not None:
        ask_ahead(lambda: list_unignored(top, tracked_only=settings.tracked_only))


def _choose_mode(*, dry_run: bool, diff: bool, check: bool, out: str | None) -> Mode:
    """Return the mode that the flags ask for. Previews combine, but not with `--out`."""
    mode: Mode = "write"
    if diff:
        mode = "diff"
    elif check:
        mode = "check"
    elif dry_run:
        mode = "dry-run"

    if out is None:
        return mode
    if not out:
        raise click.UsageError("--out is empty.")
    if mode != "write":
        raise click.UsageError(f"--out cannot go with --{mode}.")
    return "out"


def _build_outcome(
    plan: Plan,
    applied: Applied | None,
    command: Command,
    mode: Mode,
    paths: Sequence[str],
    patch_root: Path,
    *,
    strict: bool,
) -> Outcome:
    """Return what was done or, without `applied`, what would be."""
    if applied:
        findings, changes = plan.findings_after(applied), applied.changes
    else:
        findings, changes = plan.findings, plan.changes
    changed_paths = {change.path for change in changes}
    if plan.stopped_by:
        # The units are not at fault, so they are shown as in a preview.
        changed_paths = {change.path for change in plan.changes}

    directory = path_from(patch_root, plan.root)
    rows = []
    for unit in plan.units:
        if not unit.changes and not unit.refused:
            continue
        made = [change.path in changed_paths for change in unit.changes]
        ok = not unit.refused and all(made)
        patch = partial(unit.patch, directory)
        row = UnitRow(
            unit.kind,
            unit.path,
            unit.sources,
            ok,
            unit.devices,
            patch,
            begun=any(made),
            outline=unit.outline,
        )
        rows.append(row)
    failed = {row.path for row in rows if not row.ok}

    return Outcome(
        command=command,
        root=plan.root,
        exit_code=choose_exit_code(findings, strict=strict),
        findings=findings,
        units=rows,
        changes=[(change.path, change.action) for change in changes],
        mode=mode,
        files=plan.files,
        paths=paths,
        in_git=find_work_tree(plan.root) is not None,
        scriptless_edges=set(plan.scriptless_edges) - failed,
        stopped_by=plan.stopped_by,
        later=sum(unit.later for unit in plan.units),
        backup=_spell_backup(plan, applied),
    )


def _spell_backup(plan: Plan, applied: Applied | None) -> str | None:
    if applied is None or applied.backup is None:
        return None
    if applied.backup.is_relative_to(plan.root):
        return applied.backup.relative_to(plan.root).as_posix()
    return applied.backup.as_posix()


def _open_contents(plan: Plan, selection: Selection) -> Contents:
    """Return readers of the old and the new files.

    The plan has the files that it changes, and the disk still has the others.
    """
    old = {}
    for change in plan.changes:
        if change.action != "create":
            old[change.path] = change.source.content
    new = {}
    for unit in plan.units:
        for change in unit.changes:
            if change.content:
                # Under `--out`, a trail's one new file has another path than its unit.
                path = unit.path if unit.kind == "trails" else change.path
                new[path] = change.content

    def read_before(path: str) -> bytes | Finding:
        if path in old:
            return old[path].read()
        return read_content(plan.root, path)

    def read_after(path: str) -> bytes | Finding:
        if path in new:
            return new[path].read()
        return read_content(plan.root, path)

    return Contents(read_before, read_after, selection.options_for)


def _say_waiting() -> None:
    click.echo("Waiting for another trail-migrate in this tree to finish...", err=True)
