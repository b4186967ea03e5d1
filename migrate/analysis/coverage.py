"""Tabulate which state each step, edge and waypoint is in, on each device."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from migrate.analysis.bundle import Bundle, BundleFile, heading_of
from migrate.analysis.navigation import Navigation, NavigationFile
from migrate.analysis.state import Cell, State
from migrate.conversion import Options
from migrate.diffing import find_stretches
from migrate.findings import Finding
from migrate.lineage import ALL, Lineage
from migrate.merge.keys import collapse
from migrate.model.trail import Step
from migrate.pairing.track import Body
from migrate.source import Node

SUBJECTS = ("steps", "edges", "waypoints")


class Collapsible(NamedTuple):
    """Equal bodies that one key for their family could replace."""

    keys: tuple[str, ...]
    into: str


@dataclass(frozen=True, slots=True)
class MatrixRow:
    """One step, edge or waypoint."""

    kind: str  # as of a `StepHeading` or a `NavigationFile`
    text: str  # a step's wording, or an id
    path: str
    line: int
    cells: Mapping[str, Cell]  # by device
    collapsible: tuple[Collapsible, ...]

    @property
    def missing(self) -> int:
        return sum(cell.state == "missing" for cell in self.cells.values())


@dataclass(frozen=True, slots=True)
class Matrix:
    """One trail's steps, or one trailmap's edges or waypoints."""

    subject: str  # one of SUBJECTS
    path: str
    devices: Sequence[str]
    rows: Sequence[MatrixRow]
    idle: Mapping[str, str] = field(default_factory=dict)  # why other devices do not run it


@dataclass(frozen=True)
class Coverage:
    """All the matrices of a run, and their sums."""

    matrices: Sequence[Matrix]
    findings: Sequence[Finding]
    lineage: Lineage

    @property
    def totals(self) -> dict[str, dict[str, Counter[State]]]:
        """By subject and then by device, how many rows are in each state."""
        totals = {}
        for subject in SUBJECTS:
            counts = self._count_states(subject)
            if counts:
                totals[subject] = {name: counts[name] for name in self.lineage.broad_first(counts)}
        return totals

    @property
    def missing(self) -> int:
        return sum(row.missing for row in self._all_rows())

    @property
    def collapsible(self) -> int:
        return sum(len(row.collapsible) for row in self._all_rows())

    def gaps(self) -> list[Matrix]:
        """Return the matrices, cut down to the rows in which something is missing."""
        matrices = []
        for matrix in self.matrices:
            rows = [row for row in matrix.rows if row.missing]
            if rows:
                matrices.append(replace(matrix, rows=rows))
        return matrices

    def _all_rows(self) -> Iterator[MatrixRow]:
        for matrix in self.matrices:
            yield from matrix.rows

    def _count_states(self, subject: str) -> dict[str, Counter[State]]:
        counts: dict[str, Counter[State]] = defaultdict(Counter)
        for matrix in self.matrices:
            if matrix.subject == subject and matrix.rows:
                for device in matrix.devices:
                    counts[device].update(row.cells[device].state for row in matrix.rows)
        return counts


# Trails


def build_trail_matrix(bundle: Bundle) -> tuple[Matrix | None, list[Finding]]:
    """Return a trail's steps by device, or None if no file was read; and the bundle's findings."""
    if not bundle.files:
        return None, bundle.findings
    file_of: dict[str, BundleFile] = {}
    idle: dict[str, str] = {}
    for device in _list_trail_columns(bundle):
        file = bundle.run_by(device)
        if file is None:
            idle[device] = "it has no file"
        elif not isinstance(file, BundleFile):
            idle[device] = "its file cannot be read"
        elif not bundle.is_offered(file, device):
            idle[device] = "the trail is not for its platform"
        elif reason := file.lineage.resolve(file.trail.skip_reasons, device):
            idle[device] = f"skipped ({reason})"
        else:
            file_of[device] = file
    lined_up = _line_up(dict.fromkeys(file_of.values()))
    rows = [_build_step_row(row.steps, file_of, bundle.options.lineage) for row in lined_up]
    return Matrix("steps", bundle.path, list(file_of), rows, idle), bundle.findings


def _list_trail_columns(bundle: Bundle) -> list[str]:
    """Return the devices to show for a trail, and then its multi-device set-ups."""
    options = bundle.options
    named: set[str] = set()
    recorded: set[str] = set()
    set_ups = []
    for file in bundle.files:
        if not file.is_legacy:
            named.update(file.classifiers, file.trail.skips)
        elif not bundle.own_files:
            named.update(file.classifiers)
        for step in file.trail.steps:
            recorded.update(file.recordings_of(step))
        for name, members in sorted(file.trail.set_ups.items()):
            if not options.devices or all(_is_listed(member, options) for member in members):
                set_ups.append(name)
    # A family that only gives its recorded members their driver is no device of its own.
    for key in recorded:
        named -= set(options.lineage.chain(key)) - recorded

    if set_ups and not (named or options.devices or bundle.own_files):
        return set_ups
    devices = _list_devices(named, options, always=bundle.own_files)
    return list(dict.fromkeys(devices + set_ups))


def _is_listed(classifier: str, options: Options) -> bool:
    """Return whether the classifier reaches any device of --devices."""
    return any(options.lineage.winner({classifier}, device) for device in options.devices)


class _SameSteps(NamedTuple):
    """The steps of several files that share a row."""

    name: tuple[str, str]  # the kind and the text by which they were lined up
    steps: dict[BundleFile, Step]


def _line_up(files: Iterable[BundleFile]) -> list[_SameSteps]:
    """Return every step of every file once, with those of each file in their order.

    Only equal wording shares a row. The merge goes further, but may refuse a bundle, and a matrix
    must show every one.
    """
    rows: list[_SameSteps] = []
    for file in files:
        own = []
        for index, step in enumerate(file.trail.steps):
            own.append(_SameSteps(_name_step(step, index), {file: step}))
        merged = []
        for stretch in find_stretches([row.name for row in rows], [row.name for row in own]):
            merged += rows[stretch.old]
            if not stretch.equal:
                merged += own[stretch.new]
                continue
            for row, added in zip(rows[stretch.old], own[stretch.new], strict=True):
                row.steps.update(added.steps)
        rows = merged
    return rows


def _name_step(step: Step, index: int) -> tuple[str, str]:
    heading = heading_of(step)
    # Each platform starts its app in its own way, and a trail still has only one start.
    if index == 0 and heading.kind in ("trailhead", "tools"):
        return "trailhead", ""
    return heading.kind, heading.text


def _build_step_row(
    steps: Mapping[BundleFile, Step], file_of: Mapping[str, BundleFile], lineage: Lineage
) -> MatrixRow:
    cells = {}
    for device, file in file_of.items():
        if file in steps:
            cells[device] = file.cell(steps[file], device)
        else:
            cells[device] = Cell("empty")  # `convert` would write `[]` for it
    calls = {}
    for file, step in steps.items():
        for key, recording in file.recordings_of(step).items():
            calls[key] = recording.calls
    headings = [heading_of(step) for step in steps.values()]
    return MatrixRow(
        kind=headings[0].kind,
        text=", ".join(dict.fromkeys(heading.text for heading in headings)),
        path=next(iter(steps)).document.path,
        line=headings[0].line,
        cells=cells,
        collapsible=find_collapsible(calls, file_of, lineage),
    )


# Edges and waypoints


def build_navigation_matrices(
    navigation: Navigation, scope_of: Callable[[str], str]
) -> Iterator[Matrix]:
    """Yield each trailmap's matrix of edges, and that of its waypoints.

    `scope_of` gives the trailmap of a path. Files of one kind and id share a row.
    """
    scopes: dict[str, list[NavigationFile]] = defaultdict(list)
    for file in navigation.files:
        scopes[scope_of(file.document.path)].append(file)
    for scope, files in sorted(scopes.items()):
        named: set[str] = set()
        by_subject: dict[str, dict[str, list[NavigationFile]]] = {"edges": {}, "waypoints": {}}
        for file in files:
            named |= file.classifiers
            subject = "waypoints" if file.keyed.is_waypoint else "edges"
            by_subject[subject].setdefault(file.id or file.document.name, []).append(file)
        devices = _list_devices(named, files[0].options)
        for subject, by_id in by_subject.items():
            if by_id:
                rows = [_build_id_row(name, by_id[name], devices) for name in sorted(by_id)]
                yield Matrix(subject, scope, devices, rows)


def _build_id_row(name: str, files: Sequence[NavigationFile], devices: Sequence[str]) -> MatrixRow:
    first = files[0]
    lineage = first.options.lineage
    file_with: dict[str, NavigationFile] = {}  # by classifier
    bodies: dict[str, object] = {}
    for file in files:
        bodies |= file.body_values
        for key in file.classifiers:
            file_with.setdefault(key, file)
    cells = {}
    for device in devices:
        closest = lineage.resolve(file_with, device) or first
        cells[device] = closest.cell(device)
    collapsible = find_collapsible(bodies, devices, lineage)
    line = first.keyed.id_node.line
    return MatrixRow(first.kind, name, first.document.path, line, cells, collapsible)


# Both


def _list_devices(
    named: Collection[str], options: Options, always: Collection[str] = ()
) -> list[str]:
    """Return those of --devices, or else the classifiers that the files name.

    `ios` beside `ios-iphone` and `ios-ipad` is how those two share a body, and no device of its
    own. Beside only one of them, it stands for the devices that are not named.
    """
    if options.devices:
        return list(dict.fromkeys(options.devices))
    member_counts: Counter[str] = Counter()
    for key in {*named, *always}:
        member_counts.update(options.lineage.chain(key)[1:])
    devices = {key for key in named if member_counts[key] < 2}.union(always) - {ALL}
    return options.lineage.broad_first(devices) or [ALL]


def find_collapsible(
    bodies: Mapping[str, object], devices: Collection[str], lineage: Lineage
) -> tuple[Collapsible, ...]:
    """Return the keys that `convert` would collapse, if these were all the devices."""
    keyed: dict[str, Body[Node]] = {key: Body(bodies[key]) for key in sorted(bodies)}
    remaining = collapse(keyed, [*devices, *bodies], lineage)
    replaced_by = defaultdict(list)
    for key in sorted(keyed.keys() - remaining.keys()):
        replaced_by[lineage.winner(remaining, key) or ""].append(key)
    return tuple(Collapsible(tuple(keys), into) for into, keys in replaced_by.items())
