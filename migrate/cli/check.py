"""`trail-migrate check`"""

from __future__ import annotations

import click

from migrate.analysis.lint import lint_navigation, lint_trail, mentions_of, tools
from migrate.cli import options
from migrate.cli.output import exit_code, finish, typed_flags
from migrate.packs.stage import layout_findings
from migrate.pipeline.inspection import navigation_of, study_trails, waypoints_elsewhere
from migrate.references.unselected import selecting_nothing
from migrate.report.outcome import Outcome
from migrate.workspace.discover import discover, passed_over


@click.command()
@options.paths
@options.kinds
@options.selecting
@options.target
@options.keyed_bodies
@options.accept
@options.jobs
@options.reporting
def command(paths: tuple[str, ...], verbose: bool, **flags: object) -> None:
    """Lint trails, waypoints and the edges between them.

    Checks the files below each PATH (default: .) and changes nothing. Errors are what would
    fail or misbehave in Trailblaze: an unknown waypoint, a duplicate id, a file that it rejects
    or never reads. The rest are warnings.
    """
    settings = options.inspection_settings(paths, flags)
    selection = discover(paths, settings)
    trails = study_trails(selection, lint_trail, settings.jobs)
    navigation = navigation_of(selection)
    mentions = mentions_of(navigation) + [mention for t in trails for mention in t.mentions]
    elsewhere = waypoints_elsewhere(selection, settings, navigation, (m.id for m in mentions))
    bodies = [tools.checked(edge.document, edge.options) for edge in navigation.edges]
    found = {
        *selection.findings,
        *passed_over(selection, settings.kinds),
        *layout_findings(selection, settings),
        *selecting_nothing(selection, tracked_only=settings.tracked_only),
        *(found for trail in trails for found in trail.findings),
        *(found for body in bodies for found in body.findings),
        *lint_navigation(navigation, mentions, elsewhere),
    }
    findings = sorted(map(selection.options_for.marked, found))
    others = (files for kind, files in selection.files.items() if kind != "trails")
    outcome = Outcome(
        command="check",
        root=selection.root,
        exit_code=exit_code(findings, strict=settings.strict),
        findings=findings,
        files=sum(trail.files for trail in trails) + sum(map(len, others)),
        later=sum(trail.later for trail in trails) + sum(body.later for body in bodies),
        paths=paths,
        flags=typed_flags(),
    )
    finish(outcome, settings.format, verbose=verbose)
