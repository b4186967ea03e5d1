"""`trail-migrate verify`"""

from __future__ import annotations

import click

from migrate.cli import options
from migrate.cli.output import choose_exit_code, report_and_exit
from migrate.report.outcome import Contents, Outcome, UnitRow
from migrate.workspace.discover import locate, remaining


@click.command()
@options.paths
@click.option(
    "--against",
    metavar="GIT_REF|DIR",
    required=True,
    help="The files before the migration: a git revision, or a copy of the directory.",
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
    help="Pass shortcut and trailhead bodies that were keyed. On unless a target is named.",
)
@options.setting_flag("upgrade", help="Pass a call that was rightly upgraded. On by default.")
@options.setting_flag("drop_unused", help="Pass the loss of a value that had no place.")
@options.setting_flags("accept")
@options.setting_flag(
    "merge_twins", help="Follow waypoints and edges whose ids lost their platform."
)
# These two do nothing here. They are taken so that the options of a `convert` can be repeated.
@options.setting_flag("rewrite_references", hidden=True)
@options.setting_flag("collapse", hidden=True)
@options.setting_flags("jobs")
@options.reporting
def verify(paths: tuple[str, ...], against: str, verbose: bool, **flags: object) -> None:
    """Check that a migration, by anyone, is faithful.

    Compares the files below each PATH (default: .) with their state in --against, and says for
    each device which step, tool argument or setting changed, which test vanished and which
    comments were lost. Changed behaviour exits with 1; lost comments do under --strict.

    If `convert` made the migration, pass the same options.
    """
    from migrate.compare import compare

    places = locate(paths, must_exist=False)
    settings = options.read_inspection_settings(list(map(str, remaining(places))), flags)
    with compare(places, against, settings) as comparison:
        files = comparison.files
        rows = [
            UnitRow(verdict.kind, verdict.path, verdict.sources, verdict.ok, verdict.devices)
            for verdict in comparison.verdicts
        ]
        outcome = Outcome(
            command="verify",
            root=files.root,
            exit_code=choose_exit_code(comparison.findings, strict=settings.strict),
            findings=comparison.findings,
            units=rows,
            files=comparison.count,
            target=settings.target,
            pin=settings.pinning.source,
            paths=paths,
            flags=options.list_typed_flags(),
            contents=Contents(files.read_old, files.read_new, files.options_for, settings.jobs),
        )
        report_and_exit(outcome, settings.format, verbose=verbose)
