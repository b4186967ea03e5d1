"""`trail-migrate coverage`"""

from __future__ import annotations

from functools import cache, partial

import click

from migrate.analysis.coverage import Coverage, navigation_matrices, trail_matrix
from migrate.analysis.devices import named_in
from migrate.cli import options
from migrate.cli.answer import answer, require_known
from migrate.pipeline.inspection import navigation_of, scope_of, study_trails
from migrate.report.coverage import as_json, as_markdown, as_text
from migrate.workspace.discover import discover

_REPORTS = {"text": as_text, "json": as_json, "markdown": as_markdown}


@click.command()
@options.paths
@options.repeated("device", "C", "Only this device. Repeatable; overrides --devices.")
@click.option("--missing", is_flag=True, help="List only the rows in which something is missing.")
@click.option("--summary", is_flag=True, help="Print only the roll-up.")
@click.option("--strict", "fail", is_flag=True, help="Exit with 1 if anything is missing.")
@options.kinds
@options.selecting
@options.jobs
@options.formats(*_REPORTS)
def command(
    paths: tuple[str, ...],
    device: tuple[str, ...],
    missing: bool,
    summary: bool,
    fail: bool,
    output_format: str,
    **flags: object,
) -> None:
    """Show what is recorded for each device, and what is not.

    Prints a matrix for each trail below PATH (default: .), one for the edges and one for the
    waypoints of each trailmap, and a roll-up. The columns are the classifiers that the files
    name, or those of --devices.

    \b
      own           the device has a recording of its own
      from KEY      it inherits the recording of KEY
      []            it deliberately does nothing
      unrecordable  recordable: false, so the LLM always runs it
      missing       no recording, so the LLM runs it
    """
    declared = options.inspection_settings(paths, flags)
    settings = options.inspection_settings(paths, {**flags, "devices": device or flags["devices"]})
    selection = discover(paths, settings)
    trails = study_trails(selection, trail_matrix, settings.jobs)
    navigation = navigation_of(selection)

    @cache
    def found() -> set[str]:
        return named_in(navigation).union(*study_trails(selection, named_in, settings.jobs))

    for name in settings.devices:
        require_known(name, declared, found)
    matrices = [matrix for matrix, _ in trails if matrix]
    matrices += navigation_matrices(navigation, partial(scope_of, selection))
    unread = [*selection.findings, *navigation.findings, *(f for _, fs in trails for f in fs)]
    coverage = Coverage(matrices, unread, settings.lineage)
    shown = [] if summary else coverage.gaps() if missing else matrices
    text = _REPORTS[output_format](coverage, shown)
    answer(text, selection.root, unread, failed=fail and coverage.missing > 0)
