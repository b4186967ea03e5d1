"""The navigation graph. Exits and entries are derived from the edges, and stored nowhere."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from migrate.analysis.navigation import EdgeFile, Navigation, WaypointFile
from migrate.model import shape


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
        return "unknown" if self.path is None else "" if self.reachable else "unreachable"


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
        return f"{self.id} ({self.variant})" if self.variant else self.id


@dataclass(frozen=True)
class Graph:
    screens: Mapping[str, Screen]  # by id, sorted
    arrows: Sequence[Arrow]

    @cached_property
    def exits(self) -> Mapping[str, list[Arrow]]:
        return _by(self.screens, ((arrow.source, arrow) for arrow in self.arrows))

    @cached_property
    def entries(self) -> Mapping[str, list[Arrow]]:
        return _by(self.screens, ((arrow.target, arrow) for arrow in self.arrows))

    def around(self, center: str, depth: int) -> Graph:
        """What lies within `depth` edges of a waypoint, in either direction."""
        near = frontier = {center}
        while frontier and depth:
            arrows = (arrow for id_ in frontier for arrow in self.exits[id_] + self.entries[id_])
            frontier = {end for a in arrows for end in (a.source, a.target) if end} - near
            near, depth = near | frontier, depth - 1
        return Graph(
            {id_: screen for id_, screen in self.screens.items() if id_ in near},
            [a for a in self.arrows if a.target in near and (not a.source or a.source in near)],
        )


def graph_of(
    navigation: Navigation, device: str | None = None, elsewhere: Iterable[WaypointFile] = ()
) -> Graph:
    """The graph of the waypoints and edges.

    With `device`, only what it can use. `elsewhere` may define the ends of edges.
    """
    arrows = _arrows(navigation.edges, device)
    ids = {end for arrow in arrows for end in (arrow.source, arrow.target)}
    ids |= {file.id for file in navigation.waypoints if _serves(file, device)}
    defined = {file.id: file for file in reversed([*navigation.waypoints, *elsewhere])}
    reached = _reached(arrows)
    screens = {
        id_: replace(_screen(id_, defined.get(id_)), reachable=id_ in reached)
        for id_ in sorted(ids - {""})
    }
    return Graph(screens, arrows)


def _serves(file: WaypointFile | EdgeFile, device: str | None) -> bool:
    return not device or not file.classifiers or file.cell(device).state != "missing"


def _screen(id_: str, file: WaypointFile | None) -> Screen:
    if file is None:
        return Screen(id_)
    classifiers = file.options.lineage.broad_first(file.classifiers)
    return Screen(id_, file.document.path, file.description, tuple(classifiers))


def _arrows(edges: Iterable[EdgeFile], device: str | None) -> list[Arrow]:
    """An edge that is saved once per platform is one arrow, as it will be one file."""
    files: dict[Arrow, list[EdgeFile]] = defaultdict(list)
    for edge in edges:
        if _serves(edge, device):
            name, source = edge.id or edge.document.name, shape.text(edge.source)
            for target in dict.fromkeys(_targets(edge, device)) or [""]:
                files[Arrow(name, edge.kind, source, target, edge.variant)].append(edge)
    return sorted(
        replace(
            arrow,
            paths=tuple(edge.document.path for edge in same),
            classifiers=tuple(sorted({key for edge in same for key in edge.classifiers})),
        )
        for arrow, same in files.items()
    )


def _targets(edge: EdgeFile, device: str | None) -> Iterator[str]:
    return map(shape.text, [edge.target(device)] if device else edge.targets.values())


def _reached(arrows: Sequence[Arrow]) -> set[str]:
    onward: dict[str, list[str]] = defaultdict(list)
    for arrow in arrows:
        if arrow.source:
            onward[arrow.source].append(arrow.target)
    pending = [arrow.target for arrow in arrows if arrow.kind == "trailhead"]
    reached = set()
    while pending:
        reached.add(id_ := pending.pop())
        pending += onward.pop(id_, ())
    return reached


def _by(ids: Iterable[str], pairs: Iterable[tuple[str, Arrow]]) -> dict[str, list[Arrow]]:
    grouped: dict[str, list[Arrow]] = {id_: [] for id_ in ids}
    for id_, arrow in pairs:
        if id_:
            grouped[id_].append(arrow)
    return grouped
