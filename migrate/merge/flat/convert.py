"""Convert waypoints and edges. Each result is proved, and a refusal is a value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from migrate.conversion import Conversion, Kind, Options, OptionsFor, kind_of
from migrate.ledger import Ledger
from migrate.merge.failure import internal_failure
from migrate.merge.flat import edges
from migrate.merge.flat.waypoint import convert_waypoint
from migrate.merge.places import placed
from migrate.merge.proving import attempt, read_back, writes_of
from migrate.merge.upgrading import in_users_lines, left_alone, written
from migrate.model.edge import read_edge
from migrate.model.waypoint import read_waypoint
from migrate.proof import check_edge, check_waypoint, losses, lost_values
from migrate.schema import require_loading
from migrate.source import Document
from migrate.source.reading import Content, read_all, readable
from migrate.upgrade.document import Upgraded, upgraded

_Files = dict[str, Upgraded]


def convert_waypoints(files: Mapping[str, Content], options_for: OptionsFor) -> list[Conversion]:
    return [
        conversion
        for path, content in sorted(files.items())
        for conversion in attempt(
            "waypoints", path, [path], options_for, partial(_waypoint, content)
        )
    ]


def convert_edges(files: Mapping[str, Content], options_for: OptionsFor) -> list[Conversion]:
    """Convert edges, and join the copies of each where they can be one file.

    `files` are the shortcuts and trailheads of one trailmap, else of one PATH.
    """
    upgrades: _Files = {}
    found: list[edges.Placed] = []

    def place(unit: Conversion, ledger: Ledger) -> Conversion:
        options = ledger.options
        file = upgrades[unit.path] = upgraded(_read(unit.path, files[unit.path]), options)
        with in_users_lines([file], ledger):
            edge = read_edge(file.document)
            found.append(
                edges.place(edge, options) if options.keyed_bodies else edges.Placed(edge, [])
            )
        return unit

    conversions = [
        refused
        for path in sorted(files)
        for refused in attempt(_kind(path), path, [path], options_for, place)
    ]
    conversions += _namesakes(found, upgrades, options_for)
    taken = set(files)
    for group in edges.copies(found):
        try:
            conversions += list(_units(group, upgrades, taken, options_for))
        except Exception as error:
            paths = [copy.path for copy in group]
            conversions.append(internal_failure(_kind(paths[0]), paths, error))
    return conversions


def _namesakes(
    found: Sequence[edges.Placed], upgrades: _Files, options_for: OptionsFor
) -> Iterator[Conversion]:
    """Name the copies of an edge that are not joined, because their bodies stay flat."""
    firsts: dict[str, str] = {}
    for copy in (c for c in found if c.edge.is_legacy and not options_for(c.path).keyed_bodies):
        if copy.edge.id and (first := firsts.setdefault(copy.edge.id, copy.path)) != copy.path:
            message = (
                f"'{copy.edge.id}' is also the id of {first}. Flat files cannot be joined, so give "
                "each platform's an id of its own, and call that in its trails."
            )
            warning = upgrades[copy.path].original.root["id"].finding("duplicate-id", message)
            findings = (replace(warning, severity="warning"),)
            yield Conversion(_kind(copy.path), copy.path, (copy.path,), findings=findings)


def _kind(path: str) -> Kind:
    return kind_of(path) or "shortcuts"


def _read(path: str, content: Content) -> Document:
    return readable(read_all({path: content}).values())[0]


def _waypoint(content: Content, unit: Conversion, ledger: Ledger) -> Conversion:
    document, options = _read(unit.path, content), ledger.options
    waypoint = read_waypoint(document)
    if not waypoint.is_legacy:
        return unit
    result = read_back(unit.path, convert_waypoint(waypoint, ledger)[0], [document], options)
    writes = writes_of(
        result, [document], partial(check_waypoint, document, options=options), options
    )
    ledger.findings[:] = placed(ledger.findings, [document], [result], options.lineage)
    return replace(unit, writes=writes)


def _units(
    group: Sequence[edges.Placed], upgrades: _Files, taken: set[str], options_for: OptionsFor
) -> Iterator[Conversion]:
    """The copies of one edge as one unit if they can be joined, else each as its own."""
    held = [c for c in group[1:] if _holds(group[0], c, upgrades[c.path], options_for(c.path))]
    group = [copy for copy in group if copy not in held]
    joint = len(group) > 1 and any(c.keys for c in group) and edges.destination(group, taken)
    for path, members in [(joint, group)] if joint else [(copy.path, [copy]) for copy in group]:
        taken.add(path)
        sources = [copy.path for copy in (*members, *(held if group[0] in members else ()))]
        convert = partial(_edge, members, [upgrades[copy.path] for copy in members])
        yield from attempt(_kind(path), path, sources, options_for, convert)


def _edge(
    group: Sequence[edges.Placed], files: Sequence[Upgraded], unit: Conversion, ledger: Ledger
) -> Conversion:
    unit = replace(unit, deletes=tuple(path for path in unit.sources if path != unit.path))
    if any(copy.keys for copy in group):
        with in_users_lines(files, ledger):
            text = edges.keyed_text(group, ledger)
    elif files[0].edits:
        require_loading(files[0].original)
        text = files[0].document.text
    else:
        return left_alone(unit, files[0], ledger)
    check = partial(check_edge, [file.original for file in files], options=ledger.options)
    return written(unit, text, files, check, ledger)


def _holds(keyed: edges.Placed, copy: edges.Placed, file: Upgraded, options: Options) -> bool:
    """Whether a flat copy is left over from a join, as after a run that was killed."""
    if keyed.keys or not copy.keys or not set(copy.keys) <= set(keyed.classifiers):
        return False
    source, result = file.original, keyed.edge.document
    differences = check_edge([source, result], result, options=options)
    return not (differences or losses([source], result) or lost_values([source], result))
