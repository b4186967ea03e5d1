"""`trail-migrate check`"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import click

from migrate.analysis.lint import lint_calls, lint_navigation, lint_trail
from migrate.analysis.mentions import find_edge_mentions
from migrate.cli import options
from migrate.cli.batch import Batch
from migrate.cli.output import choose_exit_code, report_and_exit
from migrate.edge_scripts.stage import check_edge_scripts
from migrate.packs.stage import check_layout
from migrate.pins.target import report_pins
from migrate.pipeline.inspection import (
    find_waypoints_elsewhere,
    read_selected_navigation,
    study_trails,
)
from migrate.pipeline.repositories import divide_into_runs
from migrate.references.afterwards import check_scripts
from migrate.report.outcome import Outcome
from migrate.workspace.discover import discover, report_passed_over


@click.command()
@options.paths
@options.setting_flags(*options.SELECTING, "target", "keyed_bodies", "accept", "jobs")
@options.reporting
def check(paths: tuple[str, ...], verbose: bool, **flags: object) -> None:
    """Lint trails, waypoints and the edges between them.

    Checks the files below each PATH (default: .) and changes nothing. Errors are what would
    fail or misbehave in Trailblaze: an unknown waypoint, a duplicate id, a file that it rejects
    or never reads. The rest are warnings.
    """
    batch = Batch(paths, divide_into_runs(paths))

    def run_one(own_paths: Sequence[str]) -> Outcome:
        return _check_repository(own_paths, batch.exclude_others(own_paths, flags))

    outcome = batch.run("check", run_one)
    report_and_exit(outcome, batch.choose_format(flags), verbose=verbose)


def _check_repository(paths: Sequence[str], flags: Mapping[str, object]) -> Outcome:
    settings = options.read_inspection_settings(paths, flags)
    selection = discover(paths, settings)
    trails = study_trails(selection, lint_trail, settings.jobs)
    navigation = read_selected_navigation(selection)

    found = {
        *selection.findings,
        *report_pins(selection, settings),
        *report_passed_over(selection, settings.kinds),
        *check_layout(selection, settings),
        *check_edge_scripts(selection, settings),
        *check_scripts(selection, settings),
    }
    mentions = find_edge_mentions(navigation)
    files = later = 0
    for trail in trails:
        found.update(trail.findings)
        mentions += trail.mentions
        files += trail.file_count
        later += trail.later
    keyed = []
    for edge in navigation.edges:
        if edge.keyed.is_keyed and not edge.options.in_trailmap:
            keyed.append(edge.document.path)
        body = lint_calls(edge.document, edge.options)
        found.update(body.findings)
        later += body.later
    for kind, selected in selection.files.items():
        if kind != "trails":
            files += len(selected)

    ids = [mention.id for mention in mentions]
    elsewhere = find_waypoints_elsewhere(selection, settings, navigation, ids)
    found.update(lint_navigation(navigation, mentions, elsewhere))

    findings = sorted(map(selection.options_for.mark_accepted, found))
    return Outcome(
        command="check",
        root=selection.root,
        exit_code=choose_exit_code(findings, strict=settings.strict),
        findings=findings,
        files=files,
        scriptless_edges=set(keyed),
        later=later,
        target=settings.target,
        pin=settings.pinning.source,
        paths=paths,
        flags=options.list_typed_flags(),
    )
