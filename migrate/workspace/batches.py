"""Dividing the selected files into work that can be done apart."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from migrate.conversion import Conversion, Kind
from migrate.workspace.files import Snapshot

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
    """Sort the files into groups.

    Edges come first: theirs are the largest groups, which should not be left for last.
    """
    for edges in _by(scope_of, (*files["shortcuts"], *files["trailheads"])).values():
        yield Group("shortcuts", edges)
    beside, barred = _by(posixpath.dirname, neighbours), _by(posixpath.dirname, excluded)
    for directory, trails in _by(posixpath.dirname, files["trails"]).items():
        yield Group("trails", trails, beside.get(directory, ()), barred.get(directory, ()))
    for waypoint in files["waypoints"]:
        yield Group("waypoints", (waypoint,))


def batches(root: os.PathLike[str], work: Iterable[Group]) -> list[list[Group]]:
    """The groups in shares of about equal size, large enough to be worth a message to a worker."""
    shares: list[list[Group]] = []
    room = 0
    for group in work:
        if room <= 0:
            shares.append([])
            room = BATCH_BYTES
        shares[-1].append(group)
        room -= sum(_weight(f"{root}/{path}") for path in group.selected)
    return shares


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
