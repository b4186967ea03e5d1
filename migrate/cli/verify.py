"""`trail-migrate verify`"""

from __future__ import annotations

from collections.abc import Callable

import click

from migrate.cli import options
from migrate.cli.output import exit_code, finish, typed_flags
from migrate.releases import TARGETS
from migrate.report.outcome import Contents, Outcome, UnitRow
from migrate.workspace.discover import locate, remaining


def _without_bearing(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """A hidden flag that does nothing, so that the options of a `convert` can be repeated."""
    return click.option(f"--{name}/--no-{name}", default=None, hidden=True)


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
@click.option(
    "--target",
    type=click.Choice(TARGETS),
    help="The Trailblaze release that must load the result. Default: any spelling passes.",
)
@options.keyed_bodies
@options.upgrade
@options.drop_unused
@options.accept
@options.switch("merge-twins", "Follow waypoints and edges whose ids lost their platform.")
@_without_bearing("rewrite-references")
@_without_bearing("collapse")
@options.jobs
@options.reporting
def command(paths: tuple[str, ...], against: str, verbose: bool, **flags: object) -> None:
    """Check that a migration, by anyone, is faithful.

    Compares the files below each PATH (default: .) with their state in --against, and says for
    each device which step, tool argument or setting changed, which test vanished and which
    comments were lost. Changed behaviour exits with 1; lost comments do under --strict.

    If `convert` made the migration, pass the same options.
    """
    from migrate.compare import compare

    places = locate(paths, must_exist=False)
    settings = options.inspection_settings(list(map(str, remaining(places))), flags)
    with compare(places, against, settings) as comparison:
        files, verdicts = comparison.files, comparison.verdicts
        outcome = Outcome(
            command="verify",
            root=files.root,
            exit_code=exit_code(comparison.findings, strict=settings.strict),
            findings=comparison.findings,
            units=[UnitRow(v.kind, v.path, v.sources, v.ok, v.devices) for v in verdicts],
            files=comparison.count,
            paths=paths,
            flags=typed_flags(),
            contents=Contents(files.read_old, files.read_new, files.options_for),
        )
        finish(outcome, settings.format, verbose=verbose)
