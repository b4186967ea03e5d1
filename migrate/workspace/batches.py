"""Divide the selected files into work that can be done apart."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from migrate.conversion import Conversion, Kind
from migrate.workspace.base import TreeBase
from migrate.workspace.discover import Selection
from migrate.workspace.files import Snapshot

Item = TypeVar("Item")
Key = TypeVar("Key")

BATCH_BYTES = 100_000
_BYTES_PER_FILE = 500  # opening and checking a file takes about as long as converting this much


class FileGroup(NamedTuple):
    """Files that may affect each other: a directory's trails, a trailmap's edges, one waypoint."""

    kind: Kind  # "shortcuts" stands for trailheads too
    selected: tuple[str, ...]
    neighbours: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()


class Converted(NamedTuple):
    """A conversion, with the files that it relies on as they were read."""

    conversion: Conversion
    snapshots: Mapping[str, Snapshot]


def group_files(selection: Selection) -> list[FileGroup]:
    """Return the groups of all selected files."""
    # Edges come first: theirs are the largest groups, which should not be left for last.
    groups = [*_group_edges(selection), *group_trails(selection)]
    for waypoint in selection.files["waypoints"]:
        groups.append(FileGroup("waypoints", (waypoint,)))
    return groups


def group_trails(selection: Selection) -> list[FileGroup]:
    """Return a group for each directory that has selected trails."""
    trails = group_by(selection.files["trails"], posixpath.dirname)
    neighbours = group_by(selection.neighbours, posixpath.dirname)
    excluded = group_by(selection.excluded, posixpath.dirname)
    groups = []
    for directory, selected in trails.items():
        group = FileGroup(
            "trails",
            tuple(selected),
            tuple(neighbours.get(directory, ())),
            tuple(excluded.get(directory, ())),
        )
        groups.append(group)
    return groups


def _group_edges(selection: Selection) -> list[FileGroup]:
    """Return a group for each trailmap that has selected shortcuts or trailheads."""
    directories = set(selection.directories)

    def find_scope(path: str) -> Hashable:
        # Edges of two PATHs stay apart, since they would merge into a directory above both.
        own_directory = directories.intersection((selection.root / path).parents)
        return selection.options_for.find_trailmap(path), frozenset(own_directory)

    edges = (*selection.files["shortcuts"], *selection.files["trailheads"])
    return [FileGroup("shortcuts", tuple(paths)) for paths in group_by(edges, find_scope).values()]


def make_batches(base: TreeBase, groups: Iterable[FileGroup]) -> list[list[FileGroup]]:
    """Return the groups in batches of about equal size, each worth a message to a worker."""
    batches: list[list[FileGroup]] = []
    room = 0
    for group in groups:
        if room <= 0:
            batches.append([])
            room = BATCH_BYTES
        batches[-1].append(group)
        for path in group.selected:
            room -= _BYTES_PER_FILE + base.measure_size(path)
    return batches


def group_by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Return the items by their keys. The keys and each one's items keep their order."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
