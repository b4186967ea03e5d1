"""The navigation graph. Exits and entries are derived from the edges, and stored nowhere."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from migrate.analysis.navigation import Navigation, NavigationFile
from migrate.source import text_of


@dataclass(frozen=True)
class Screen:
    """A waypoint, or an id that an edge names although no file defines it."""

    id: str
    path: str | None = None
    description: str = ""
    classifiers: tuple[str, ...] = ()
    reachable: bool = False  # from a trailhead

    @property
    def fault(self) -> Literal["unknown", "unreachable", ""]:
        if self.path is None:
            return "unknown"
        if not self.reachable:
            return "unreachable"
        return ""


@dataclass(frozen=True, order=True)
class Arrow:
    """An edge between two ids. A trailhead has no `source`, and a dynamic one no `target`."""

    id: str
    kind: str
    source: str
    target: str
    variant: str
    paths: tuple[str, ...] = ()
    classifiers: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        if self.variant:
            return f"{self.id} ({self.variant})"
        return self.id


@dataclass(frozen=True)
class Graph:
    """The waypoints, and the edges between them."""

    screens: Mapping[str, Screen]  # by id, sorted
    arrows: Sequence[Arrow]

    @cached_property
    def exits(self) -> Mapping[str, list[Arrow]]:
        """The arrows that leave each screen."""
        exits: dict[str, list[Arrow]] = {id_: [] for id_ in self.screens}
        for arrow in self.arrows:
            if arrow.source:
                exits[arrow.source].append(arrow)
        return exits

    @cached_property
    def entries(self) -> Mapping[str, list[Arrow]]:
        """The arrows that lead to each screen."""
        entries: dict[str, list[Arrow]] = {id_: [] for id_ in self.screens}
        for arrow in self.arrows:
            if arrow.target:
                entries[arrow.target].append(arrow)
        return entries

    def cut_around(self, center: str, depth: int) -> Graph:
        """Return what lies within `depth` edges of a waypoint, in either direction."""
        near = {center}
        frontier = {center}
        for _ in range(depth):
            frontier = self._find_neighbours(frontier) - near
            if not frontier:
                break
            near |= frontier
        screens = {id_: self.screens[id_] for id_ in sorted(near)}
        arrows = []
        for arrow in self.arrows:
            starts_near = not arrow.source or arrow.source in near
            if starts_near and arrow.target in near:
                arrows.append(arrow)
        return Graph(screens, arrows)

    def _find_neighbours(self, ids: Iterable[str]) -> set[str]:
        neighbours: set[str] = set()
        for id_ in ids:
            for arrow in self.exits[id_] + self.entries[id_]:
                neighbours.update((arrow.source, arrow.target))
        return neighbours - {""}


def build_graph(
    navigation: Navigation, device: str | None = None, elsewhere: Iterable[NavigationFile] = ()
) -> Graph:
    """Return the graph of the waypoints and edges, or of those that `device` can use.

    The waypoints `elsewhere` are in it only if an edge names them.
    """
    arrows = _build_arrows(navigation.edges, device)
    ids = set()
    for waypoint in navigation.waypoints:
        if _is_usable_on(waypoint, device):
            ids.add(waypoint.id)
    for arrow in arrows:
        ids.update((arrow.source, arrow.target))
    waypoints = navigation.index_waypoints(elsewhere)
    reachable = _find_reachable(arrows)
    screens = {}
    for id_ in sorted(ids - {""}):
        screens[id_] = _build_screen(id_, waypoints.get(id_), reachable=id_ in reachable)
    return Graph(screens, arrows)


def _is_usable_on(file: NavigationFile, device: str | None) -> bool:
    """Return whether the file has a body for the device. With no device, every file counts."""
    if not device or not file.classifiers:
        return True
    return file.find_cell(device).state != "missing"


def _build_screen(id_: str, waypoint: NavigationFile | None, *, reachable: bool) -> Screen:
    if waypoint is None:
        return Screen(id_, reachable=reachable)
    classifiers = tuple(waypoint.options.lineage.broad_first(waypoint.classifiers))
    return Screen(id_, waypoint.document.path, waypoint.description, classifiers, reachable)


def _build_arrows(edges: Iterable[NavigationFile], device: str | None) -> list[Arrow]:
    """Return the arrows, sorted. An edge that is saved once per platform is one arrow."""
    files_of: dict[Arrow, list[NavigationFile]] = defaultdict(list)
    for edge in edges:
        if not _is_usable_on(edge, device):
            continue
        name = edge.id or edge.document.name
        for target in _list_targets(edge, device):
            arrow = Arrow(name, edge.kind, text_of(edge.source), target, edge.variant)
            files_of[arrow].append(edge)

    arrows = []
    for arrow, files in files_of.items():
        paths = []
        classifiers: set[str] = set()
        for file in files:
            paths.append(file.document.path)
            classifiers |= file.classifiers
        arrows.append(replace(arrow, paths=tuple(paths), classifiers=tuple(sorted(classifiers))))
    return sorted(arrows)


def _list_targets(edge: NavigationFile, device: str | None) -> set[str]:
    """Return the ids that the edge leads to, or "" if it names none."""
    if device:
        return {text_of(edge.find_target(device))}
    if not edge.targets:
        return {""}
    return set(map(text_of, edge.targets.values()))


def _find_reachable(arrows: Sequence[Arrow]) -> set[str]:
    """Return the ids to which a trailhead and any number of shortcuts lead."""
    onward: dict[str, list[str]] = defaultdict(list)
    pending = []
    for arrow in arrows:
        if arrow.source:
            onward[arrow.source].append(arrow.target)
        if arrow.kind == "trailhead":
            pending.append(arrow.target)
    reachable = set()
    while pending:
        id_ = pending.pop()
        reachable.add(id_)
        pending += onward.pop(id_, ())  # removing them ends a cycle
    return reachable
