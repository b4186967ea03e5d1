"""Which state each step, edge and waypoint is in, on each device."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from migrate.analysis.bundle import Bundle
from migrate.analysis.collapsible import Collapsible, collapsible
from migrate.analysis.navigation import EdgeFile, Navigation, WaypointFile
from migrate.analysis.rows import aligned
from migrate.analysis.state import Cell, State
from migrate.analysis.trail import TrailFile, TrailStep
from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL, Lineage

SUBJECTS = ("steps", "edges", "waypoints")


@dataclass(frozen=True, slots=True)
class MatrixRow:
    kind: str  # as of a TrailStep or an EdgeFile, or waypoint
    text: str  # a step's wording, or an id
    path: str
    line: int
    cells: Mapping[str, Cell]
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
    matrices: Sequence[Matrix]
    findings: Sequence[Finding]
    lineage: Lineage

    @property
    def totals(self) -> dict[str, dict[str, Counter[State]]]:
        """By subject and then by device, how many rows are in each state."""
        totals: dict[str, dict[str, Counter[State]]] = defaultdict(lambda: defaultdict(Counter))
        for matrix in self.matrices:
            for device in matrix.devices if matrix.rows else ():
                totals[matrix.subject][device].update(r.cells[device].state for r in matrix.rows)
        return {
            subject: {device: counts[device] for device in self.lineage.broad_first(counts)}
            for subject in SUBJECTS
            if (counts := totals[subject])
        }

    @property
    def missing(self) -> int:
        return sum(row.missing for matrix in self.matrices for row in matrix.rows)

    @property
    def collapsible(self) -> int:
        return sum(len(row.collapsible) for matrix in self.matrices for row in matrix.rows)

    def gaps(self) -> list[Matrix]:
        """The matrices, cut down to the rows in which something is missing."""
        cut = (replace(m, rows=[row for row in m.rows if row.missing]) for m in self.matrices)
        return [matrix for matrix in cut if matrix.rows]


def trail_matrix(bundle: Bundle) -> tuple[Matrix | None, list[Finding]]:
    """A trail's steps by device, or None if no file was read; and the bundle's findings.

    A step that a device's own file lacks counts as `[]`, which `convert` would write for it.
    """
    files: dict[str, TrailFile] = {}
    idle: dict[str, str] = {}
    for device in _trail_devices(bundle):
        file = bundle.run_by(device)
        if not isinstance(file, TrailFile):
            idle[device] = "its file cannot be read" if file else "it has no file"
        elif not bundle.is_offered(file, device):
            idle[device] = "the trail is not for its platform"
        elif key := file.winner(file.skips, device):
            idle[device] = f"skipped ({file.skips[key]})"
        else:
            files[device] = file
    rows = [_step_row(steps, files, bundle) for steps in aligned(dict.fromkeys(files.values()))]
    matrix = Matrix("steps", bundle.path, list(files), rows, idle)
    return matrix if bundle.files else None, bundle.findings


def navigation_matrices(navigation: Navigation, scope_of: Callable[[str], str]) -> Iterator[Matrix]:
    """Each trailmap's matrix of edges, and that of its waypoints.

    `scope_of` gives a file's trailmap. Files of one kind and id share a row.
    """
    scopes: dict[str, list[WaypointFile | EdgeFile]] = defaultdict(list)
    for file in navigation.files:
        scopes[scope_of(file.document.path)].append(file)
    for scope, files in sorted(scopes.items()):
        devices = _devices({key for file in files for key in file.classifiers}, files[0].options)
        for subject, kind in (("edges", EdgeFile), ("waypoints", WaypointFile)):
            by_id: dict[str, list[WaypointFile | EdgeFile]] = defaultdict(list)
            for file in files:
                if isinstance(file, kind):
                    by_id[file.id or file.document.name].append(file)
            if rows := [_id_row(name, by_id[name], devices) for name in sorted(by_id)]:
                yield Matrix(subject, scope, devices, rows)


def _trail_devices(bundle: Bundle) -> list[str]:
    keyed = [file for file in bundle.files if file.format != "legacy"]
    named = {key for file in keyed for key in (*file.classifiers, *file.skips)}
    if not bundle.own_files:
        named.update(*(file.classifiers for file in bundle.files))
    options = bundle.options
    # A family that only gives its recorded members their driver is no device of its own.
    recorded = {key for file in bundle.files for step in file.steps for key in step.bodies}
    named -= {up for key in recorded for up in options.lineage.chain(key)[1:]} - recorded
    set_ups = [
        name
        for file in keyed
        for name, members in file.set_ups.items()
        if not options.devices or _are_listed(members, options)
    ]
    if set_ups and not (named or options.devices or bundle.own_files):
        return set_ups
    return list(dict.fromkeys([*_devices(named, options, always=bundle.own_files), *set_ups]))


def _are_listed(classifiers: Collection[str], options: Options) -> bool:
    winner = options.lineage.winner
    return all(any(winner({key}, real) for real in options.devices) for key in classifiers)


def _devices(named: Collection[str], options: Options, always: Collection[str] = ()) -> list[str]:
    """`--devices`, or else the classifiers that the files name.

    A family with two named members is how those share a body, and no device of its own. With
    fewer it stands for the devices that are not named.
    """
    if options.devices:
        return list(dict.fromkeys(options.devices))
    lineage = options.lineage
    members = Counter(family for key in {*named, *always} for family in lineage.chain(key)[1:])
    devices = {*always, *(key for key in named if members[key] < 2)} - {ALL}
    return lineage.broad_first(devices) or [ALL]


def _step_row(
    steps: Mapping[TrailFile, TrailStep], files: Mapping[str, TrailFile], bundle: Bundle
) -> MatrixRow:
    cells = {
        device: file.cell(steps[file], device) if file in steps else Cell("empty")
        for device, file in files.items()
    }
    first, step = next(iter(steps.items()))
    text = ", ".join(dict.fromkeys(step.text for step in steps.values()))
    bodies = {key: body.calls for step in steps.values() for key, body in step.bodies.items()}
    equal = collapsible(bodies, files, bundle.options.lineage)
    return MatrixRow(step.kind, text, first.document.path, step.line, cells, tuple(equal))


def _id_row(
    name: str, files: Sequence[WaypointFile | EdgeFile], devices: Sequence[str]
) -> MatrixRow:
    cells = {device: _closest(files, device) for device in devices}
    bodies = {key: body for file in files for key, body in file.effects.items()}
    first = files[0]
    equal = collapsible(bodies, devices, first.options.lineage)
    return MatrixRow(first.kind, name, first.document.path, first.place.line, cells, tuple(equal))


def _closest(files: Sequence[WaypointFile | EdgeFile], device: str) -> Cell:
    owners = {key: file for file in reversed(files) for key in file.classifiers}
    return (files[0].options.lineage.resolve(owners, device) or files[0]).cell(device)
