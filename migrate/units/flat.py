"""Convert waypoints and edges. Each result is proved, and a refusal is a value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from migrate.conversion import Conversion, Kind, OptionsFor, kind_of
from migrate.findings import Refusal
from migrate.ledger import Ledger
from migrate.merge.flat import edges
from migrate.merge.flat.waypoint import convert_waypoint
from migrate.model.edge import read_edge
from migrate.model.waypoint import read_waypoint
from migrate.source.reading import Content, Read, read_all, readable
from migrate.units.proving import attempt, proved
from migrate.verify import check_edge, check_waypoint, losses, lost_values


def convert_waypoints(files: Mapping[str, Content], options_for: OptionsFor) -> list[Conversion]:
    return [
        conversion
        for path, read in read_all(files).items()
        for conversion in attempt("waypoints", path, [path], options_for, partial(_waypoint, read))
    ]


def convert_edges(files: Mapping[str, Content], options_for: OptionsFor) -> list[Conversion]:
    """`files` are the shortcuts and trailheads of one trailmap, else of one PATH."""
    conversions, placed = [], []
    for path, read in read_all(files).items():
        try:
            edge, options = read_edge(*readable([read])), options_for(path)
            if options.keyed_bodies:
                placed.append(edges.place(edge, options))
        except Refusal as refusal:
            conversions.append(Conversion(_kind(path), path, (path,), findings=refusal.findings))
    taken = set(files)
    for group in edges.copies(placed):
        held = [copy for copy in group[1:] if _holds(group[0], copy, options_for)]
        group = [copy for copy in group if copy not in held]
        joint = len(group) > 1 and any(c.keys for c in group) and edges.destination(group, taken)
        units = [(joint, group)] if joint else [(copy.path, [copy]) for copy in group]
        for path, members in units:
            taken.add(path)
            sources = [copy.path for copy in (*members, *(held if group[0] in members else ()))]
            conversions += attempt(_kind(path), path, sources, options_for, partial(_edge, members))
    return conversions


def _kind(path: str) -> Kind:
    return kind_of(path) or "shortcuts"


def _waypoint(read: Read, unit: Conversion, ledger: Ledger) -> Conversion | None:
    (document,) = readable([read])
    waypoint = read_waypoint(document)
    if not waypoint.is_legacy:
        return None
    text, keys, _ = convert_waypoint(waypoint, ledger)
    check = partial(check_waypoint, document, platforms=keys, options=ledger.options)
    return replace(unit, writes=proved(unit.path, text, [document], check, ledger.options, ledger))


def _edge(group: Sequence[edges.Placed], unit: Conversion, ledger: Ledger) -> Conversion | None:
    unit = replace(unit, deletes=tuple(path for path in unit.sources if path != unit.path))
    if not any(copy.keys for copy in group):
        return unit if unit.deletes else None
    before = [(copy.edge.document, copy.keys) for copy in group]
    check = partial(check_edge, before, options=ledger.options)
    text = edges.keyed_text(group, ledger)
    return replace(
        unit,
        writes=proved(unit.path, text, [source for source, _ in before], check, ledger.options, ledger),
    )


def _holds(keyed: edges.Placed, copy: edges.Placed, options_for: OptionsFor) -> bool:
    """Whether a flat copy is left over from a join, as after a run that was killed."""
    if keyed.keys or not copy.keys or not set(copy.keys) <= set(keyed.classifiers):
        return False
    source, result = copy.edge.document, keyed.edge.document
    differences = check_edge([(source, copy.keys)], result, options=options_for(copy.path))
    return not (differences or losses([source], result) or lost_values([source], result))
