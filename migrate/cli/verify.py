"""`trail-migrate verify`"""

from __future__ import annotations

import click

from migrate.cli import options
from migrate.cli.output import exit_code, finish, typed_flags
from migrate.report.outcome import Outcome, UnitRow


@click.command()
@options.paths
@click.option(
    "--against",
    metavar="GIT_REF|DIR",
    required=True,
    help="The files before the migration: a git revision, or a copy of the directory.",
)
@options.switch("keep-legacy", "Only warn of old files that were kept beside the new one.")
@options.kinds
@options.selecting
@options.accept
@options.reporting
def command(paths: tuple[str, ...], against: str, verbose: bool, **flags: object) -> None:
    """Check that a migration, by anyone, is faithful.

    Compares the files below each PATH (default: .) with their state in --against, and says for
    each device which step, tool argument or setting changed, which test vanished and which
    comments were lost. Changed behaviour exits with 1; lost comments do under --strict.

    Pass the --classifier, --parent, --devices and --accept that the migration was made with.
    """
    from migrate.workspace.compare import compare

    settings = options.settings_for(paths, flags)
    comparison = compare(paths, against, settings)
    outcome = Outcome(
        command="verify",
        root=comparison.root,
        exit_code=exit_code(comparison.findings, strict=settings.strict),
        findings=comparison.findings,
        units=[UnitRow(v.kind, v.path, v.sources, v.ok, v.devices) for v in comparison.verdicts],
        files=comparison.files,
        paths=paths,
        flags=typed_flags(),
    )
    finish(outcome, settings.format, verbose=verbose)
