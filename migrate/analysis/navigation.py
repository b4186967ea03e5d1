"""Say which body of a waypoint or an edge serves which device, whether it is flat or keyed.

A flat body is keyed here as `convert` would key it, so that the answers are the same before and
after the migration. Where nothing gives its platform, it counts for all.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from migrate.analysis.state import Cell, make_cell
from migrate.conversion import Options, OptionsFor
from migrate.findings import Finding, Refusal
from migrate.lineage import ALL
from migrate.model.keyed import BLOCK_FIELDS, KeyedFile, read_keyed_file
from migrate.model.platform import PLATFORM_SPELLINGS, flat_platforms
from migrate.model.recording import Recording
from migrate.schema import explain_refusal
from migrate.source import (
    Content,
    Document,
    Node,
    entries_of,
    is_false,
    normalize_text,
    read_all,
    text_of,
)

# Keys with which people try to declare an edge inside a waypoint. They are no classifiers.
EDGE_KEYS = ("shortcut", "shortcuts", "trailhead", "trailheads", "exits", "entries", "edges")


@dataclass(eq=False)
class NavigationFile:
    """A waypoint or an edge, with its parts by the classifiers that they serve."""

    keyed: KeyedFile
    options: Options
    kind: str  # waypoint, shortcut or trailhead
    key_nodes: list[Node]  # every place where a classifier is a key

    # Of a waypoint: each of `BLOCK_FIELDS` by classifier, unless it is empty.
    fields: dict[str, dict[str, Node]] = field(default_factory=dict)

    # Of an edge.
    recordings: dict[str, Recording] = field(default_factory=dict)
    source: Node | None = None  # `from`
    targets: dict[str, Node] = field(default_factory=dict)  # `toByPlatform`, and `to` under `all`
    variant: str = ""
    recordable: bool = True

    @property
    def document(self) -> Document:
        return self.keyed.document

    @property
    def id(self) -> str:
        return self.keyed.id

    @property
    def format(self) -> str:
        return "legacy" if self.keyed.is_legacy else "unified"

    @property
    def description(self) -> str:
        return normalize_text(self.document.data.get("description"))

    @property
    def classifiers(self) -> set[str]:
        """The keys that give an edge its calls, or say how to recognise a waypoint."""
        if not self.keyed.is_waypoint:
            return set(self.recordings)
        keys: set[str] = set()
        for name, by_classifier in self.fields.items():
            if name != "example":  # a screenshot recognises nothing
                keys.update(by_classifier)
        if not keys and self.document.data.get("route"):
            return {ALL}
        return keys

    @property
    def body_values(self) -> dict[str, object]:
        """Each body by classifier, as a value that is equal for bodies that do the same."""
        if self.keyed.is_waypoint:
            return {block.key or "": block.data for block in self.key_nodes}
        return {key: recording.calls for key, recording in self.recordings.items()}

    @property
    def ends(self) -> list[Node]:
        """Every place where an edge names its start or a target."""
        if self.source:
            return [self.source, *self.targets.values()]
        return list(self.targets.values())

    def find_target(self, device: str) -> Node | None:
        """Return the place that names the waypoint to which an edge leads the device."""
        return self.options.lineage.resolve(self.targets, device)

    def find_cell(self, device: str) -> Cell:
        """Return the file's state on the device."""
        if self.keyed.has_class:
            return Cell("own", "class")
        key = self.options.lineage.winner(self.classifiers, device)
        if not self.keyed.is_waypoint:
            return make_cell(self.recordings, key, own=key == device, recordable=self.recordable)
        if key is None:
            return Cell("missing")
        if key == device:
            return Cell("own", key)
        return Cell("inherited", key)


@dataclass(frozen=True)
class Navigation:
    """The waypoints and edges that were read, in the order of their paths."""

    waypoints: list[NavigationFile] = field(default_factory=list)
    edges: list[NavigationFile] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # about the files that were not read

    @property
    def files(self) -> list[NavigationFile]:
        return [*self.waypoints, *self.edges]

    def index_waypoints(self, elsewhere: Iterable[NavigationFile]) -> dict[str, NavigationFile]:
        """Return the first waypoint of each id, among its own and those `elsewhere`."""
        by_id: dict[str, NavigationFile] = {}
        for waypoint in (*self.waypoints, *elsewhere):
            if waypoint.id:
                by_id.setdefault(waypoint.id, waypoint)
        return by_id


def read_navigation(files: Iterable[tuple[str, Content]], options_for: OptionsFor) -> Navigation:
    """Read waypoints and edges from their paths and contents."""
    navigation = Navigation()
    for path, content in files:
        document = read_all({path: content})[path]
        if not isinstance(document, Document):
            navigation.findings.extend(document)
            continue
        try:
            keyed = read_keyed_file(document)
            if keyed.is_waypoint:
                navigation.waypoints.append(_read_waypoint(keyed, options_for(path)))
            else:
                navigation.edges.append(_read_edge(keyed, options_for(path)))
        except Refusal as refusal:
            navigation.findings.extend(explain_refusal(refusal, document).findings)
    return navigation


def _read_waypoint(keyed: KeyedFile, options: Options) -> NavigationFile:
    blocks = {key: node for key, node in keyed.classifier_keys.items() if key not in EDGE_KEYS}
    fields: dict[str, dict[str, Node]] = {name: {} for name in BLOCK_FIELDS}

    def add_fields(classifier: str, entries: Sequence[Node]) -> None:
        for entry in entries:
            if entry.key in fields and entry.data:
                fields[entry.key][classifier] = entry

    if keyed.flat:
        for classifier in _find_flat_keys(keyed, options):
            add_fields(classifier, keyed.flat)
    for classifier, block in blocks.items():
        add_fields(classifier, block.children)
    return NavigationFile(keyed, options, "waypoint", list(blocks.values()), fields)


def _read_edge(keyed: KeyedFile, options: Options) -> NavigationFile:
    kind = keyed.kind.removesuffix("s")
    if keyed.ends and keyed.ends.key:  # Trailblaze goes by the block, whatever the file's name
        kind = keyed.ends.key
    edge = NavigationFile(keyed, options, kind, list(keyed.bodies.values()))
    edge.recordings = {key: Recording.read(body) for key, body in keyed.bodies.items()}

    ends = {end.key: end for end in entries_of(keyed.ends) if end.data}
    edge.source = ends.get("from")
    for end in entries_of(ends.get("toByPlatform")):
        if text_of(end):
            platform = (end.key or "").lower()
            edge.targets[PLATFORM_SPELLINGS.get(platform, platform)] = end
    if "to" in ends:
        edge.targets[ALL] = ends["to"]

    if keyed.is_legacy:
        flat = dict.fromkeys(_find_flat_keys(keyed, options), Recording.read(keyed.flat[0]))
        edge.recordings = flat | edge.recordings
    edge.variant = keyed.end("variant")
    edge.recordable = not is_false(text_of(keyed.document.root.get("recordable")))
    return edge


def _find_flat_keys(keyed: KeyedFile, options: Options) -> Sequence[str]:
    """Return the classifiers under which `convert` would put a flat body."""
    return flat_platforms(keyed.document, options) or [ALL]
