"""Tabulate which state each step, edge and waypoint is in, on each device."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from migrate.analysis.bundle import Bundle, BundleFile, make_heading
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
        """On how many devices it has no recording."""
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
                devices = self.lineage.broad_first(counts)
                totals[subject] = {device: counts[device] for device in devices}
        return totals

    @property
    def missing(self) -> int:
        """How many cells have no recording."""
        return sum(row.missing for row in self._iterate_rows())

    @property
    def collapsible(self) -> int:
        """How many sets of keys could be one key."""
        return sum(len(row.collapsible) for row in self._iterate_rows())

    def select_gaps(self) -> list[Matrix]:
        """Return the matrices, cut down to the rows in which something is missing."""
        matrices = []
        for matrix in self.matrices:
            rows = [row for row in matrix.rows if row.missing]
            if rows:
                matrices.append(replace(matrix, rows=rows))
        return matrices

    def _iterate_rows(self) -> Iterator[MatrixRow]:
        for matrix in self.matrices:
            yield from matrix.rows

    def _count_states(self, subject: str) -> dict[str, Counter[State]]:
        counts: dict[str, Counter[State]] = defaultdict(Counter)
        for matrix in self.matrices:
            if matrix.subject != subject:
                continue
            for row in matrix.rows:
                for device, cell in row.cells.items():
                    counts[device][cell.state] += 1
        return counts


# Trails


def build_trail_matrix(bundle: Bundle) -> tuple[Matrix | None, list[Finding]]:
    """Return a trail's steps by device, or None if no file was read; and the bundle's findings."""
    if not bundle.files:
        return None, bundle.findings
    file_of: dict[str, BundleFile] = {}
    idle: dict[str, str] = {}
    for device in _list_trail_columns(bundle):
        file = bundle.find_member(device)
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
    files_run = dict.fromkeys(file_of.values())
    rows = []
    for same in _line_up(files_run):
        rows.append(_build_step_row(same.steps, file_of, bundle.options.lineage))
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
            recorded.update(file.get_recordings(step))
        for name, members in sorted(file.trail.set_ups.items()):
            if _are_all_listed(members, options):
                set_ups.append(name)
    # A family that only gives its recorded members their driver is no device of its own.
    for key in recorded:
        named -= set(options.lineage.chain(key)) - recorded

    has_devices = named or options.devices or bundle.own_files
    if set_ups and not has_devices:
        return set_ups
    devices = _list_devices(named, options, always=bundle.own_files)
    return list(dict.fromkeys(devices + set_ups))


def _are_all_listed(classifiers: Iterable[str], options: Options) -> bool:
    """Return whether each classifier reaches a device of --devices, if those are given."""
    if not options.devices:
        return True
    for classifier in classifiers:
        if not any(options.lineage.winner({classifier}, device) for device in options.devices):
            return False
    return True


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
        names_so_far = [row.name for row in rows]
        own_names = [row.name for row in own]
        merged = []
        for stretch in find_stretches(names_so_far, own_names):
            merged += rows[stretch.old]
            if not stretch.equal:
                merged += own[stretch.new]
                continue
            for row, added in zip(rows[stretch.old], own[stretch.new], strict=True):
                row.steps.update(added.steps)
        rows = merged
    return rows


def _name_step(step: Step, index: int) -> tuple[str, str]:
    """Return the kind and the text by which a step is lined up with those of other files."""
    heading = make_heading(step)
    # Each platform starts its app in its own way, and a trail still has only one start.
    if index == 0 and heading.kind in ("trailhead", "tools"):
        return "trailhead", ""
    return heading.kind, heading.text


def _build_step_row(
    steps: Mapping[BundleFile, Step], file_of: Mapping[str, BundleFile], lineage: Lineage
) -> MatrixRow:
    """Return the row of one step. `steps` has it in each file, and `file_of` each device's file."""
    cells = {}
    for device, file in file_of.items():
        if file in steps:
            cells[device] = file.find_cell(steps[file], device)
        else:
            cells[device] = Cell("empty")  # `convert` would write `[]` for it
    calls = {}
    texts = []
    for file, step in steps.items():
        texts.append(make_heading(step).text)
        for key, recording in file.get_recordings(step).items():
            calls[key] = recording.calls
    first_file = next(iter(steps))
    heading = make_heading(steps[first_file])
    return MatrixRow(
        kind=heading.kind,
        text=", ".join(dict.fromkeys(texts)),
        path=first_file.document.path,
        line=heading.line,
        cells=cells,
        collapsible=_find_collapsible(calls, file_of, lineage),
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
            rows = []
            for name in sorted(by_id):
                rows.append(_build_id_row(name, by_id[name], devices))
            if rows:
                yield Matrix(subject, scope, devices, rows)


def _build_id_row(name: str, files: Sequence[NavigationFile], devices: Sequence[str]) -> MatrixRow:
    """Return the row of the edges or the waypoints that have one id."""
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
        cells[device] = closest.find_cell(device)
    collapsible = _find_collapsible(bodies, devices, lineage)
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
    devices = set(always)
    for key in named:
        if member_counts[key] < 2:
            devices.add(key)
    devices.discard(ALL)
    return options.lineage.broad_first(devices) or [ALL]


def _find_collapsible(
    bodies: Mapping[str, object], devices: Collection[str], lineage: Lineage
) -> tuple[Collapsible, ...]:
    """Return the keys that `convert` would collapse, if these were all the devices."""
    keyed: dict[str, Body[Node]] = {key: Body(bodies[key]) for key in sorted(bodies)}
    remaining = collapse(keyed, [*devices, *bodies], lineage)
    replaced_by = defaultdict(list)
    for key in sorted(keyed.keys() - remaining.keys()):
        replaced_by[lineage.winner(remaining, key) or ""].append(key)
    collapsible = []
    for family, keys in replaced_by.items():
        collapsible.append(Collapsible(tuple(keys), family))
    return tuple(collapsible)
