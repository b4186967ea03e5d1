"""Dividing the selected files into work that can be done apart, and doing one share of it."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from migrate.conversion import Conversion, Kind
from migrate.findings import Finding
from migrate.units.failure import internal_failure
from migrate.workspace.file_options import FileOptions
from migrate.workspace.files import Snapshot, content_of

Command = Literal["convert", "split"]
Read = Callable[[str], Snapshot | Finding]

BATCH_BYTES = 100_000


class Group(NamedTuple):
    """Files that may affect each other: a directory's trails, a scope's edges, one waypoint."""

    kind: Kind
    selected: tuple[str, ...]
    neighbours: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()


class Converted(NamedTuple):
    """A conversion, with the files that it relies on as they were read."""

    conversion: Conversion
    snapshots: Mapping[str, Snapshot]


def groups(
    files: Mapping[Kind, Sequence[str]],
    scope_of: Callable[[str], object],
    neighbours: Iterable[str] = (),
    excluded: Iterable[str] = (),
) -> Iterator[Group]:
    """Edges come first: theirs are the largest groups, which should not be left for last."""
    for edges in _by(scope_of, (*files["shortcuts"], *files["trailheads"])).values():
        yield Group("shortcuts", edges)
    beside, barred = _by(posixpath.dirname, neighbours), _by(posixpath.dirname, excluded)
    for directory, trails in _by(posixpath.dirname, files["trails"]).items():
        yield Group("trails", trails, beside.get(directory, ()), barred.get(directory, ()))
    for waypoint in files["waypoints"]:
        yield Group("waypoints", (waypoint,))


def batches(root: os.PathLike[str], work: Iterable[Group]) -> list[list[Group]]:
    """Shares of about equal size: large enough to be worth a message to a worker."""
    shares: list[list[Group]] = []
    room = 0
    for group in work:
        if room <= 0:
            shares.append([])
            room = BATCH_BYTES
        shares[-1].append(group)
        room -= sum(_weight(f"{root}/{path}") for path in group.selected)
    return shares


@dataclass(frozen=True)
class Converter:
    """Reads and converts a batch, here or in a worker."""

    command: Command
    options_for: FileOptions
    read: Read

    def __call__(self, batch: Sequence[Group]) -> list[Converted]:
        return [converted for group in batch for converted in self._convert(group)]

    def _convert(self, group: Group) -> Iterator[Converted]:
        paths = sorted(group.selected + group.neighbours + group.excluded)
        snapshots = {path: self.read(path) for path in paths}
        try:
            conversions = self._conversions(group, {p: content_of(snapshots[p]) for p in paths})
        except Exception as error:
            conversions = [internal_failure(group.kind, group.selected, error)]
        selected = set(group.selected)
        for conversion in conversions:
            if group.neighbours and selected.isdisjoint(conversion.sources):
                continue
            used = (*conversion.sources, *conversion.deletes)
            kept = {p: read for p in used if isinstance(read := snapshots.get(p), Snapshot)}
            marked = (self.options_for.marked(f, conversion.sources) for f in conversion.findings)
            conversion = replace(conversion, findings=tuple(marked))
            yield Converted(conversion, kept if conversion.writes or conversion.deletes else {})

    def _conversions(self, group: Group, files: Mapping[str, bytes | Finding]) -> list[Conversion]:
        """The parent of workers never needs these imports."""
        if self.command == "split":
            from migrate.units.split import split_edges as edges
            from migrate.units.split import split_trails as trails
            from migrate.units.split import split_waypoints as waypoints
        else:
            from migrate.units.convert import convert_edges as edges
            from migrate.units.convert import convert_waypoints as waypoints
            from migrate.units.convert_trails import convert_trails as trails
        if group.kind == "trails":
            return trails(files, self.options_for, group.excluded)
        return (waypoints if group.kind == "waypoints" else edges)(files, self.options_for)


def _by(key: Callable[[str], object], paths: Iterable[str]) -> dict[object, tuple[str, ...]]:
    grouped = defaultdict(list)
    for path in paths:
        grouped[key(path)].append(path)
    return {name: tuple(members) for name, members in grouped.items()}


def _weight(location: str) -> int:
    overhead = 500  # opening and checking a file takes about as long as converting this much
    try:
        return overhead + os.stat(location).st_size
    except OSError:
        return overhead
