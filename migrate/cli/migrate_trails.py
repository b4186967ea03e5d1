"""`trail-migrate migrate-trails`"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import click

from migrate.cli import FAILED
from migrate.cli.output import finish
from migrate.cli.planned import outcome_of
from migrate.pipeline.one_directory import plan_directory

_ONLY_AS_COMMENT = ("kept-as-comment", "reworded")


@click.command()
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
def command(directory: str, output: Path | None, fail_on_dropped_content: bool) -> None:
    """Merge one directory, as Trailblaze's own migrator did.

    Reads every X.trail.yaml in DIR as the file of classifier X, writes one unified trail and
    keeps the inputs. Until you delete them, they hide trail.yaml from their devices.
    """
    plan = plan_directory(Path(directory), output)
    outcome = outcome_of(plan, plan.apply(), "convert", "out", [directory])
    dropped = any(f.code in _ONLY_AS_COMMENT and not f.accepted for f in outcome.findings)
    if fail_on_dropped_content and dropped and not outcome.exit_code:
        click.echo("--fail-on-dropped-content: a value could only be kept as a comment.", err=True)
        outcome = replace(outcome, exit_code=FAILED)
    finish(outcome, "text", verbose=True)
