"""`coverage`, `graph`, `show` and `lineage`: commands that answer a question on stdout."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

import click

from migrate.analysis.coverage import Coverage, build_navigation_matrices, build_trail_matrix
from migrate.analysis.devices import explain_unknown_device, find_classifiers
from migrate.analysis.graph import Graph, build_graph
from migrate.analysis.view import build_view
from migrate.cli import FAILED, options
from migrate.cli.output import choose_exit_code, wants_color
from migrate.findings import Finding
from migrate.phrasing import find_closest
from migrate.pipeline.inspection import (
    find_scope,
    find_waypoints_elsewhere,
    read_selected_navigation,
    read_subject,
    study_trails,
)
from migrate.report import graph as graph_report
from migrate.report import view as view_report
from migrate.report.escape import escape_line
from migrate.report.json import format_document
from migrate.settings.load import UsageError
from migrate.settings.table import Settings
from migrate.workspace.discover import discover


def _require_one_device(
    context: click.Context, option: click.Parameter, value: str | None
) -> str | None:
    """Refuse a `--device` that is not a single classifier."""
    if value is not None and (value.split() != [value] or "," in value):
        raise click.BadParameter("give one classifier, such as ios-ipad.")
    return value


@click.command()
@options.paths
@click.option(
    "--device",
    metavar="C",
    multiple=True,
    help="Only this device. Repeatable; overrides --devices.",
)
@click.option("--missing", is_flag=True, help="List only the rows in which something is missing.")
@click.option("--summary", is_flag=True, help="Print only the roll-up.")
@click.option("--strict", is_flag=True, help="Exit with 1 if anything is missing.")
@options.setting_flags(*options.SELECTING, "jobs")
@options.format_flag("text", "json", "markdown")
def coverage(
    paths: tuple[str, ...],
    device: tuple[str, ...],
    missing: bool,
    summary: bool,
    strict: bool,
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
    from migrate.report import coverage as coverage_report  # it imports rich

    # `--device` chooses the columns but, unlike `--devices`, does not declare that a device exists.
    declared = options.read_inspection_settings(paths, flags)
    settings = declared
    if device:
        settings = options.read_inspection_settings(paths, {**flags, "devices": device})
    selection = discover(paths, settings)
    trails = study_trails(selection, build_trail_matrix, settings.jobs)
    navigation = read_selected_navigation(selection)

    @cache
    def list_devices_in_files() -> set[str]:
        return find_classifiers(navigation).union(
            *study_trails(selection, find_classifiers, settings.jobs)
        )

    for name in settings.devices:
        _require_known_device(name, declared, list_devices_in_files)

    matrices = []
    unread = [*selection.findings, *navigation.findings]
    for matrix, findings in trails:
        if matrix:
            matrices.append(matrix)
        unread += findings
    matrices += build_navigation_matrices(navigation, lambda path: find_scope(selection, path))
    result = Coverage(matrices, unread, settings.lineage)

    if summary:
        shown = []
    elif missing:
        shown = result.select_gaps()
    else:
        shown = matrices
    if output_format == "json":
        text = coverage_report.render_json(result, shown)
    elif output_format == "markdown":
        text = coverage_report.render_markdown(result, shown)
    else:
        text = coverage_report.render_text(result, shown)
    _answer_and_exit(text, selection.root, unread, failed=strict and result.missing > 0)


@click.command()
@options.paths
@click.option(
    "--device", metavar="C", callback=_require_one_device, help="Only what this device can use."
)
@click.option("--around", metavar="ID", help="Only this waypoint and those near it.")
@click.option(
    "--depth",
    metavar="N",
    type=click.IntRange(min=0),
    help="How many edges away --around goes, in either direction. Default: 1.",
)
@options.setting_flags("platform", "classifier", "parent", "exclude")
@options.format_flag("text", "json", "mermaid", "dot")
def graph(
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
    if depth is None:
        depth = 1
    elif around is None:
        raise click.UsageError("--depth needs --around.")
    settings = options.read_settings(paths, {**flags, "only": "waypoints,shortcuts,trailheads"})
    selection = discover(paths, settings)
    navigation = read_selected_navigation(selection)
    if device:
        _require_known_device(device, settings, lambda: find_classifiers(navigation))

    ends = []
    for edge in navigation.edges:
        ends += [end.data for end in edge.ends]
    elsewhere = find_waypoints_elsewhere(selection, settings, navigation, ends)
    result = build_graph(navigation, device, elsewhere)
    if around is not None:
        _require_waypoint(around, result, device)
        result = result.cut_around(around, depth)

    unread = [*selection.findings, *navigation.findings]
    if output_format == "json":
        text = graph_report.render_json(result, unread)
    elif output_format == "mermaid":
        text = graph_report.render_mermaid(result)
    elif output_format == "dot":
        text = graph_report.render_dot(result)
    else:
        text = graph_report.render_text(result)
    _answer_and_exit(text, selection.root, unread)


@click.command()
@click.argument("path", type=click.Path(readable=False))
@click.option(
    "--device",
    metavar="C",
    required=True,
    callback=_require_one_device,
    help="Its classifier: ios-ipad.",
)
@options.setting_flags("platform", "classifier", "named", "parent")
@options.format_flag("text", "json")
def show(path: str, device: str, output_format: str, **flags: object) -> None:
    """Print a trail, edge or waypoint as one device sees it.

    PATH is a file, or a trail's directory. Of a directory's files, the device runs the first
    that it tries, even if PATH names another. Each value is shown with the key that won.
    """
    settings = options.read_settings([path], flags)
    root, subject = read_subject(path, settings, device)
    _require_known_device(device, settings, lambda: find_classifiers(subject))
    view, findings = build_view(subject, device)
    chain = settings.lineage.device_chain(device)
    if output_format == "json":
        text = view_report.render_json(view, device, chain, findings)
    elif view:
        text = view_report.render_text(view, device, chain)
    elif findings:
        text = ""  # they say why there is nothing to show
    else:
        tried = ", ".join(settings.lineage.file_names(device))
        text = escape_line(f"{device} runs no file of this trail. It tries {tried}.") + "\n"
    _answer_and_exit(text, root, findings)


@click.command()
@click.argument("segments", metavar="SEGMENT...", nargs=-1, required=True)
@options.setting_flags("parent")
@options.format_flag("text", "json")
def lineage(segments: tuple[str, ...], output_format: str, **flags: object) -> None:
    """Print the keys and the files that a device tries.

    Give the segments that a device reports (ios iphone) for the device's chain, which ends
    with each segment on its own. One classifier (ios-iphone) gives only it and its ancestors.
    In other commands, --device ios-iphone means the device: ios iphone.

    The first key of the chain that a map has decides, and so does the first file that exists.
    """
    hierarchy = options.read_settings((), flags).lineage
    chain = hierarchy.device_chain(segments)
    if not chain:
        raise click.UsageError("Every SEGMENT is blank. Give a device's, such as ios iphone.")
    if len(segments) == 1:
        files = hierarchy.file_names(segments[0])  # a whole classifier, such as ios-ipad
    else:
        files = hierarchy.file_names(segments)
    if output_format == "json":
        click.echo(format_document(chain=chain, files=files), nl=False)
    else:
        click.echo(escape_line(f"Chain: {', '.join(chain)}"))
        click.echo(escape_line(f"Files: {', '.join(files)}"))


def _require_known_device(
    device: str, settings: Settings, list_devices_in_files: Callable[[], Iterable[str]]
) -> None:
    """Raise UsageError if the device seems not to exist.

    A misspelt device runs nothing, and so would seem to miss nothing.
    """
    doubt = explain_unknown_device(
        device, settings.lineage, settings.classifier, settings.devices, list_devices_in_files
    )
    if doubt:
        raise UsageError(doubt)


def _require_waypoint(id_: str, within: Graph, device: str | None) -> None:
    if id_ in within.screens:
        return
    guess = find_closest(id_, within.screens)
    hint = f"Did you mean {guess!r}?" if guess else "Leave out --around to list them."
    raise UsageError(f"{device or 'the graph'} has no waypoint {id_!r}. {hint}")


def _answer_and_exit(
    text: str, root: Path, unread: Sequence[Finding], *, failed: bool = False
) -> None:
    """Print the answer and exit. What could not be read goes to stderr, so stdout can be piped."""
    click.echo(text, nl=False, color=wants_color(sys.stdout))
    for found in sorted(unread):
        place = f"{os.path.relpath(root / found.path)}:{found.line}"
        click.echo(escape_line(f"{place}: {found.code}: {found.message}"), err=True)
    code = choose_exit_code(unread, strict=False)
    if failed and not code:
        code = FAILED
    click.get_current_context().exit(code)
