"""`trail-migrate graph`"""

from __future__ import annotations

import click

from migrate.analysis.devices import named_in
from migrate.analysis.graph import Graph, graph_of
from migrate.cli import options
from migrate.cli.answer import answer, one_device, require_known
from migrate.phrasing import nearest
from migrate.pipeline.inspection import navigation_of, waypoints_elsewhere
from migrate.report.drawing import as_dot, as_mermaid
from migrate.report.graph import as_json, as_text
from migrate.settings.load import UsageError
from migrate.workspace.discover import discover

_REPORTS = {"text": as_text, "mermaid": as_mermaid, "dot": as_dot}
_KINDS = "waypoints,shortcuts,trailheads"


@click.command()
@options.paths
@click.option("--device", metavar="C", callback=one_device, help="Only what this device can use.")
@click.option("--around", metavar="ID", help="Only this waypoint and those near it.")
@click.option(
    "--depth",
    metavar="N",
    type=click.IntRange(min=0),
    help="How many edges away --around goes, in either direction. Default: 1.",
)
@options.together(options.platform, options.classifier, options.parent, options.exclude)
@options.formats("text", "json", "mermaid", "dot")
def command(
    paths: tuple[str, ...],
    device: str | None,
    around: str | None,
    depth: int | None,
    output_format: str,
    **flags: object,
) -> None:
    """Print the waypoints and the edges between them.

    Derives each waypoint's exits and entries from the shortcuts and trailheads below PATH
    (default: .), and marks the waypoints that no trailhead reaches. For a picture:

    \b
      trail-migrate graph --format dot | dot -Tsvg > graph.svg
    """
    if depth is not None and around is None:
        raise click.UsageError("--depth needs --around.")
    settings = options.settings_for(paths, {**flags, "only": _KINDS})
    selection = discover(paths, settings)
    navigation = navigation_of(selection)
    if device:
        require_known(device, settings, lambda: named_in(navigation))
    ends = (end.data for edge in navigation.edges for end in edge.ends)
    graph = graph_of(navigation, device, waypoints_elsewhere(selection, settings, navigation, ends))
    if around is not None:
        _require(around, graph, device)
        graph = graph.around(around, 1 if depth is None else depth)
    unread = [*selection.findings, *navigation.findings]
    text = as_json(graph, unread) if output_format == "json" else _REPORTS[output_format](graph)
    answer(text, selection.root, unread)


def _require(id_: str, graph: Graph, device: str | None) -> None:
    if id_ not in graph.screens:
        guess = nearest(id_, graph.screens)
        hint = f"Did you mean {guess!r}?" if guess else "Leave out --around to list them."
        raise UsageError(f"{device or 'the graph'} has no waypoint {id_!r}. {hint}")
