"""Waypoints and edges in a shape that is the same whether they are flat or keyed.

A flat body is keyed here as `convert` would key it, so that the answers are the same before
and after the migration. Where nothing gives its platform, it counts for all.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from migrate.analysis.state import Cell, cell_of
from migrate.conversion import SUFFIXES, Options, OptionsFor
from migrate.findings import Finding, Refusal
from migrate.lineage import ALL
from migrate.model import shape
from migrate.model.edge import read_edge
from migrate.model.platform import PLATFORM_SPELLINGS, flat_platforms
from migrate.model.recording import Recording
from migrate.model.waypoint import BLOCK_FIELDS, read_waypoint
from migrate.schema import explained
from migrate.source import Document, Node
from migrate.source.reading import Content, read_all

EDGE_KEYS = ("shortcut", "shortcuts", "trailhead", "trailheads", "exits", "entries", "edges")


@dataclass(frozen=True, eq=False)
class NamedFile:
    document: Document
    options: Options
    kind: str  # waypoint, shortcut or trailhead
    id: str
    is_flat: bool
    keys: list[Node]  # every place where a classifier is a key

    @property
    def description(self) -> str:
        description = self.document.data.get("description")
        return " ".join(description.split()) if isinstance(description, str) else ""

    @property
    def place(self) -> Node:
        """Where a finding about the whole file stands."""
        return self.document.root.get("id") or self.document.root


@dataclass(frozen=True, eq=False)
class WaypointFile(NamedFile):
    fields: Mapping[str, Mapping[str, Node]]  # by field, then classifier; none that is empty

    @property
    def classifiers(self) -> set[str]:
        """The keys that say how to recognise the screen, which an `example` does not."""
        keys = {key for name, keyed in self.fields.items() if name != "example" for key in keyed}
        return keys or ({ALL} if self.document.data.get("route") else set())

    @property
    def effects(self) -> dict[str, object]:
        return {block.key or "": block.data for block in self.keys}

    def cell(self, device: str) -> Cell:
        key = self.options.lineage.winner(self.classifiers, device)
        return (
            Cell("missing") if key is None else Cell("own" if key == device else "inherited", key)
        )


@dataclass(frozen=True, eq=False)
class EdgeFile(NamedFile):
    source: Node | None  # `from`
    targets: Mapping[str, Node]  # `to` under `all`, and each of `toByPlatform`
    variant: str
    bodies: Mapping[str, Recording]
    recordable: bool
    in_code: bool  # it has a `class`, which runs in place of a body

    @property
    def classifiers(self) -> set[str]:
        return set(self.bodies)

    @property
    def effects(self) -> dict[str, object]:
        return {key: body.calls for key, body in self.bodies.items()}

    @property
    def ends(self) -> list[Node]:
        return [*([self.source] if self.source else ()), *self.targets.values()]

    def target(self, device: str) -> Node | None:
        return self.options.lineage.resolve(self.targets, device)

    def cell(self, device: str) -> Cell:
        if self.in_code:
            return Cell("own", "class")
        key = self.options.lineage.winner(self.bodies, device)
        return cell_of(self.bodies, key, own=key == device, recordable=self.recordable)


@dataclass(frozen=True)
class Navigation:
    """The waypoints and edges that were read, in the order of their paths.

    `findings` are about the files that could not be read.
    """

    waypoints: list[WaypointFile] = field(default_factory=list)
    edges: list[EdgeFile] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def files(self) -> list[WaypointFile | EdgeFile]:
        return [*self.waypoints, *self.edges]


def read_navigation(files: Iterable[tuple[str, Content]], options_for: OptionsFor) -> Navigation:
    navigation = Navigation()
    for path, content in files:
        document = read_all({path: content})[path]
        if not isinstance(document, Document):
            navigation.findings.extend(document)
            continue
        try:
            if document.name.endswith(SUFFIXES["waypoints"]):
                navigation.waypoints.append(_waypoint(document, options_for(path)))
            else:
                navigation.edges.append(_edge(document, options_for(path)))
        except Refusal as refusal:
            navigation.findings.extend(explained(refusal, document).findings)
    return navigation


def _waypoint(document: Document, options: Options) -> WaypointFile:
    waypoint = read_waypoint(document)
    blocks = {key: block for key, block in waypoint.blocks.items() if key not in EDGE_KEYS}
    entries = [(key, entry) for key, block in blocks.items() for entry in block.children]
    if waypoint.flat:
        keys = flat_platforms(document, options) or [ALL]
        entries = [(key, entry) for key in keys for entry in waypoint.flat] + entries
    fields = {
        name: {key: entry for key, entry in entries if entry.key == name and entry.data}
        for name in BLOCK_FIELDS
    }
    return WaypointFile(
        document,
        options,
        kind="waypoint",
        id=waypoint.id,
        is_flat=waypoint.is_legacy,
        keys=list(blocks.values()),
        fields=fields,
    )


def _edge(document: Document, options: Options) -> EdgeFile:
    edge = read_edge(document)
    bodies = {key: Recording.read(body) for key, body in edge.bodies.items()}
    ends = {end.key: end for end in shape.entries(edge.ends) if end.data}
    targets = {
        PLATFORM_SPELLINGS.get(platform := (end.key or "").lower(), platform): end
        for end in shape.entries(ends.get("toByPlatform"))
        if shape.text(end)
    }
    if "to" in ends:
        targets[ALL] = ends["to"]
    if edge.flat and edge.is_legacy:
        keys = flat_platforms(document, options) or [ALL]
        bodies = dict.fromkeys(keys, Recording.read(edge.flat)) | bodies
    is_shortcut = document.name.endswith(SUFFIXES["shortcuts"])
    return EdgeFile(
        document,
        options,
        kind=(edge.ends and edge.ends.key) or ("shortcut" if is_shortcut else "trailhead"),
        id=edge.id,
        is_flat=edge.is_legacy,
        source=ends.get("from"),
        targets=targets,
        variant=edge.end("variant"),
        bodies=bodies,
        recordable=not shape.is_false(document.root.get("recordable")),
        in_code=bool(document.data.get("class")),
        keys=list(edge.bodies.values()),
    )
