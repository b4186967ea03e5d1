"""Edges that misplace a body, repeat another, outrun their ends, or stand inside a waypoint."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from migrate.analysis.navigation import EDGE_KEYS, EdgeFile, WaypointFile
from migrate.findings import Finding
from migrate.lineage import ALL
from migrate.model import shape
from migrate.model.platform import is_classifier


def misplaced(file: WaypointFile | EdgeFile) -> Iterator[Finding]:
    """The keys that mean something: a body in the wrong form, or an edge in a waypoint."""
    return _embedded(file) if isinstance(file, WaypointFile) else _misplaced_bodies(file)


def _misplaced_bodies(edge: EdgeFile) -> Iterator[Finding]:
    """Beside a flat body or a `class`, Trailblaze ignores these keys."""
    for key in () if edge.is_flat or edge.in_code else edge.document.root.children:
        name = key.key or ""
        if name == "platforms":
            cause = "An edge has no `platforms` block. Move each classifier to the root."
            yield key.finding("invalid-shape", cause)
        elif name not in edge.bodies and is_classifier(name, edge.options):
            cause = f"`{name}` is not a list of tool calls. Write `- toolName: {{}}`, or `[]`."
            yield key.finding("invalid-shape", cause)


def duplicates(edges: Sequence[EdgeFile]) -> Iterator[Finding]:
    """A finding for each shortcut that has the ends and variant of an earlier one of another id.

    Trailheads are passed over: several may lead to one screen, each with its own account.
    """
    firsts: dict[tuple[str, str, str], EdgeFile] = {}
    for edge in edges:
        source, target = shape.text(edge.source), shape.text(edge.target(ALL))
        if not (source and target):
            continue
        first = firsts.setdefault((source, target, edge.variant), edge)
        if first.id != edge.id:
            message = (
                f"'{first.id}' in {first.document.path} also leads from '{source}' to "
                f"'{target}'. Give each its own `variant`, or make them one file."
            )
            yield edge.place.finding("duplicate-edge", message)


def uncovered_ends(edge: EdgeFile, known: Mapping[str, WaypointFile]) -> Iterator[Finding]:
    places = {key.key: key for key in edge.keys}
    for key, body in edge.bodies.items():
        ids = dict.fromkeys(shape.text(end) for end in (edge.source, edge.target(key)))
        for id_ in ids if body.calls and key != ALL else ():
            if id_ in known and not _covers(known[id_], key):
                message = (
                    f"There is a body for {key}, but {known[id_].document.path} does not say how "
                    f"to recognise '{id_}' there. Add `{key}:` to the waypoint, or remove the body."
                )
                yield places.get(key, body.node).finding("endpoint-not-covered", message)


def _embedded(waypoint: WaypointFile) -> Iterator[Finding]:
    for parent in (waypoint.document.root, *waypoint.keys):
        for key in parent.children:
            if key.key in EDGE_KEYS:
                message = (
                    f"`{key.key}` has no effect in a waypoint. Give each edge its own "
                    ".shortcut.yaml or .trailhead.yaml; `trail-migrate graph` derives the rest."
                )
                yield key.finding("embedded-edge", message)


def _covers(waypoint: WaypointFile, classifier: str) -> bool:
    """Whether the waypoint has a block for the classifier.

    A body for a whole family needs a block for only one of its members.
    """
    lineage, blocks = waypoint.options.lineage, waypoint.classifiers
    return lineage.winner(blocks, classifier) is not None or any(
        lineage.winner({classifier}, block) for block in blocks
    )
