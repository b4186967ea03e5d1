"""What `convert` and `split` share: make a plan, then show it or carry it out."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Literal

import click

from migrate.cli import FAILED, options
from migrate.cli.output import exit_code, finish, typed_flags
from migrate.cli.progress import progress_bar
from migrate.findings import Finding
from migrate.pipeline.converter import Command
from migrate.pipeline.planner import make_plan
from migrate.report.outcome import Contents, Outcome, UnitRow
from migrate.workspace.changes import Applied
from migrate.workspace.discover import Selection, common_directory, discover, locate
from migrate.workspace.files import read_content
from migrate.workspace.git import head, work_tree
from migrate.workspace.lock import locked
from migrate.workspace.plan import Plan

Mode = Literal["write", "dry-run", "diff", "check", "out"]
_FOR_REVIEWERS = ("markdown", "html")

modes = options.together(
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


def run(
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
    chosen: Mapping[Mode, bool] = {"diff": diff, "check": check, "dry-run": dry_run}
    preview = next((mode for mode, given in chosen.items() if given), None)
    if out is not None and (preview or not out):
        raise click.UsageError(f"--out {f'cannot go with --{preview}' if out else 'is empty'}.")
    settings = options.settings_for(paths, flags)
    mirror = Path(os.path.realpath(out)) if out else None
    # Locking before planning lets a second run find the work done, not half done.
    with nullcontext() if preview else locked(common_directory(locate(paths)), _say_waiting):
        with progress_bar() as progress:
            selection = discover(paths, settings, mirror)
            plan = make_plan(selection, settings, command, mirror, progress)
        applied = None if preview else plan.apply_locked()
    if diff:
        from migrate.cli.colored_patch import write_patch

        # The note on where to apply it goes to stderr, which other formats need for themselves.
        root = plan.root if settings.format in (None, "text", "github") else None
        write_patch((unit.patch() for unit in plan.units), sys.stdout, root)
    mode: Mode = preview or ("out" if out else "write")
    outcome = outcome_of(plan, applied, command, mode, paths, strict=settings.strict)
    if settings.format in _FOR_REVIEWERS:
        # They are read after the work is committed, when HEAD no longer has the old files.
        base = head(plan.root) if outcome.in_git and outcome.is_final else None
        outcome = replace(outcome, contents=_contents(plan, selection), base=(base or "HEAD")[:12])
    code = outcome.exit_code or (FAILED if check and plan.changes else 0)
    finish(replace(outcome, exit_code=code, flags=typed_flags()), settings.format, verbose=verbose)


def outcome_of(
    plan: Plan,
    applied: Applied | None,
    command: Command,
    mode: Mode,
    paths: Sequence[str],
    *,
    strict: bool = False,
) -> Outcome:
    """What was done, or without `applied` what would be."""
    findings = plan.findings_after(applied) if applied else plan.findings
    changes = applied.changes if applied else plan.changes
    made = {change.path for change in changes}
    rows, keyed = [], []
    for unit in plan.units:
        if unit.changes or unit.refused:
            done = [change.path in made for change in unit.changes]
            ok = not unit.refused and all(done)
            about = unit.kind, unit.path, unit.sources, ok, unit.devices
            rows.append(UnitRow(*about, unit.patch, begun=any(done)))
            if ok and any(found.code == "keyed-body" for found in unit.findings):
                keyed.append(unit.path)
    return Outcome(
        command=command,
        root=plan.root,
        exit_code=exit_code(findings, strict=strict),
        findings=findings,
        units=rows,
        changes=[(change.path, change.action) for change in changes],
        mode=mode,
        files=plan.files,
        paths=paths,
        in_git=work_tree(plan.root) is not None,
        keyed=keyed,
        later=sum(unit.later for unit in plan.units),
    )


def _contents(plan: Plan, selection: Selection) -> Contents:
    """Readers of the old and the new files.

    The plan has the files that it changes, and the disk still has the others.
    """
    old = {
        change.path: change.source.content for change in plan.changes if change.action != "create"
    }
    new = {
        # Under `--out`, a unit's one new file has another path than the unit.
        unit.path if unit.kind == "trails" else change.path: change.content
        for unit in plan.units
        for change in unit.changes
        if change.content
    }

    def before(path: str) -> bytes | Finding:
        return old[path].read() if path in old else read_content(plan.root, path)

    def after(path: str) -> bytes | Finding:
        return new[path].read() if path in new else read_content(plan.root, path)

    return Contents(before, after, selection.options_for)


def _say_waiting() -> None:
    click.echo("Waiting for another trail-migrate in this tree to finish...", err=True)
