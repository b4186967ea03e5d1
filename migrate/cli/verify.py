"""`trail-migrate verify`"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from migrate.cli import options
from migrate.cli.batch import Batch
from migrate.cli.output import choose_exit_code, report_and_exit
from migrate.report.outcome import Contents, Outcome, UnitRow
from migrate.workspace.baseline import find_counterpart
from migrate.workspace.changes import BytesInMemory
from migrate.workspace.discover import find_common_directory, find_existing, locate
from migrate.workspace.repositories import group_paths

if TYPE_CHECKING:
    from migrate.compare import Comparison
    from migrate.script_runs.comparison import CommandComparer

_RUN_SECONDS = 120


class _VerifyRequest(NamedTuple):
    """The options of `verify` that are no settings."""

    against: str
    commands: Sequence[str]
    seconds: float


@click.command()
@options.paths
@click.option(
    "--against",
    metavar="GIT_REF|DIR",
    required=True,
    help="The files before the migration: a git revision, or a copy of the directory.",
)
@click.option(
    "--run",
    "commands",
    metavar="COMMAND",
    multiple=True,
    help="Run this in scratch copies of the old and the new files, with a stand-in for trailblaze, "
    "and compare the tests that it starts. Repeatable.",
)
@click.option(
    "--run-timeout",
    metavar="SECONDS",
    type=click.FloatRange(min=0, min_open=True),
    help=f"Stop a command of --run after this long. Default: {_RUN_SECONDS}.",
)
@options.setting_flag(
    "keep_legacy", help="Only warn of old files that were kept beside the new one."
)
@options.setting_flags(*options.SELECTING)
@options.setting_flag(
    "target",
    help="The Trailblaze release that must load the result. Default: the one that is pinned.",
)
@options.setting_flag(
    "keyed_bodies",
    help="Pass shortcut and trailhead bodies that were keyed. The default is that of convert.",
)
@options.setting_flag("upgrade", help="Pass a call that was rightly upgraded. On by default.")
@options.setting_flag("drop_unused", help="Pass the loss of a value that had no place.")
@options.setting_flags("accept")
@options.setting_flag(
    "merge_twins", help="Follow waypoints and edges whose ids lost their platform."
)
@options.setting_flag(
    "rewrite_references", help="Fail on a script that breaks, or only warn of it. Default: fail."
)
# This does nothing here. It is taken so that the options of a `convert` can be repeated.
@options.setting_flag("collapse", hidden=True)
@options.setting_flags("jobs")
@options.reporting
def verify(
    paths: tuple[str, ...],
    against: str,
    commands: tuple[str, ...],
    run_timeout: float | None,
    verbose: bool,
    **flags: object,
) -> None:
    """Check that a migration, by anyone, is faithful.

    Compares the files below each PATH (default: .) with their state in --against, and says for
    each device which step, tool argument or setting changed, which test vanished and which
    comments were lost. Changed behaviour exits with 1; lost comments do under --strict.

    If `convert` made the migration, pass the same options.
    """
    # Even a submodule is verified apart, since it has revisions of its own.
    batch = Batch(paths, group_paths(paths, must_exist=False))
    with ExitStack() as old_files:  # the report reads them

        def run_one(own_paths: Sequence[str]) -> Outcome:
            own_against = against
            if batch.has_several and os.path.isdir(against):
                copy = find_counterpart(Path(against).resolve(), batch.directory)
                own_against = str(batch.find_share(copy, own_paths))
            own_flags = batch.exclude_others(own_paths, flags)
            request = _VerifyRequest(own_against, commands, run_timeout or _RUN_SECONDS)
            return _verify_repository(own_paths, request, own_flags, old_files)

        outcome = batch.run("verify", run_one)
        report_and_exit(outcome, batch.choose_format(flags), verbose=verbose)


def _verify_repository(
    paths: Sequence[str], request: _VerifyRequest, flags: Mapping[str, object], old_files: ExitStack
) -> Outcome:
    """Return what the comparison finds. The old files can be read until `old_files` is closed."""
    from migrate.compare import compare

    places = locate(paths, must_exist=False)
    settings = options.read_inspection_settings(list(map(str, find_existing(places))), flags)
    comparison = old_files.enter_context(compare(places, request.against, settings))
    files = comparison.files
    findings = list(comparison.findings)
    runs = []
    if request.commands:
        runs = _make_comparer(comparison, places, request).compare(request.commands)
    for result in runs:
        findings += result.findings
    return Outcome(
        command="verify",
        root=files.root,
        exit_code=choose_exit_code(findings, strict=settings.strict),
        findings=sorted(findings),
        runs=runs,
        units=_list_rows(comparison),
        scriptless_edges={verdict.path for verdict in comparison.verdicts if verdict.lacks_script},
        files=comparison.count,
        target=settings.target,
        pin=settings.pinning.source,
        paths=paths,
        flags=options.list_typed_flags(),
        contents=Contents(files.read_old, files.read_new, files.options_for),
    )


def _list_rows(comparison: Comparison) -> list[UnitRow]:
    """Return a row for each unit that was judged, and for each script that was edited."""
    rows = []
    for verdict in comparison.verdicts:
        row = UnitRow(
            verdict.kind,
            verdict.path,
            verdict.sources,
            verdict.ok,
            verdict.devices,
            dead_calls=verdict.dead_calls,
            outline=verdict.outline,
        )
        rows.append(row)
    for path, patch in comparison.rewritten.items():
        stored = BytesInMemory(patch)
        rows.append(UnitRow("references", path, (path,), ok=True, patch=stored.read))
    return rows


def _make_comparer(
    comparison: Comparison, places: Sequence[Path], request: _VerifyRequest
) -> CommandComparer:
    from migrate.script_runs.comparison import CommandComparer

    successors: dict[str, str] = {}
    for verdict in comparison.verdicts:
        successors.update(dict.fromkeys(verdict.sources, verdict.path))
    return CommandComparer(
        root=comparison.files.root,
        verified=find_common_directory(find_existing(places)),
        against=request.against,
        options_for=comparison.files.options_for,
        successors=successors,
        seconds=request.seconds,
    )
