"""Set a migrated trail out as steps by device, with what the migration did to each cell.

It goes by the old files and the new one alone, along the proof's traces, so it also serves a
migration that someone else made.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from migrate.conversion import Options, OptionsFor
from migrate.findings import Finding
from migrate.lineage import ALL, GENERIC_NAMES, Lineage
from migrate.model.bundle import Names
from migrate.model.reader import read_trail
from migrate.model.trail import Trail, is_legacy
from migrate.proof.actions import Call
from migrate.proof.links import PlacedAction, RunLinks, devices_of
from migrate.proof.places import lines_of
from migrate.proof.reader import ReplayTrail, read_for_replay, step_text
from migrate.proof.upgrades import is_upgraded_among, with_upgrades
from migrate.source import Document, Node, mapping, node_at

OTHERS = ""  # the device that no key and no file names

Mark = Literal["changed", "joined", "padded", "generated", "upgraded", "dropped"]
MARKS: dict[Mark, str] = {
    "changed": "The device no longer runs what it ran here",
    "joined": "The device's step now has another file's text",
    "padded": "The device lacked the step, and skips it",
    "generated": "Nobody had worded these calls, so the text is new",
    "upgraded": "A call has today's name or arguments",
    "dropped": "A step or value has no place in the new file",
}
_DROPPING_CODES = ("kept-as-comment", "value-lost")


class DeviceStep(NamedTuple):
    """A step as one device runs it."""

    node: Node
    kind: str  # step, verify or trailhead
    text: str  # "" if nobody worded it
    calls: Sequence[Call] | None  # None if the LLM runs it
    other_keys: Sequence[str] = ()  # in a unified file, those whose calls other devices run

    def list_other_recordings(self) -> list[Node]:
        """Return the nodes that only other devices run, if they have lines of their own."""
        if not self.other_keys or not self.node.is_block:
            return []
        recording = self.node.get("recording")
        if recording is None:  # an early file has the keys on the step
            recording = self.node
        elif self.calls is None:
            return [recording]
        if not recording.is_block:
            return []
        return [node for node in recording.children if node.key in self.other_keys]

    @property
    def call_count(self) -> int:
        return len(self.calls or ())

    @property
    def needs_wording(self) -> bool:
        """Whether it has no text, or is a trailhead whose later calls become a step without one."""
        return not self.text or (self.kind == "trailhead" and self.call_count > 1)

    def get_action(self, index: int) -> Call | str | None:
        """Return one of its calls; or the LLM's prompt; or None if the step does nothing."""
        if self.calls is None:
            return self.text
        if not self.calls:
            return None
        return self.calls[index]


class Column(NamedTuple):
    """A device, and the old file that it ran."""

    device: str  # OTHERS for those without a file of their own
    source: Document

    @property
    def is_for_any_device(self) -> bool:
        """Whether it stands for every device that has no column of its own."""
        return self.device in (OTHERS, ALL)


@dataclass
class OutlineCell:
    """What one device runs at one step, and the old steps that this comes from."""

    new: DeviceStep | None
    old: list[DeviceStep] = field(default_factory=list)
    marks: dict[Mark, str] = field(default_factory=dict)  # each with a few words, or ""

    @property
    def runs(self) -> str:
        """What the device runs, in a word or two."""
        if self.new is None:
            return ""
        if self.new.calls is None:
            return "LLM"
        if not self.new.calls:
            return "nothing"
        if self.new.call_count == 1:
            return "1 call"
        return f"{self.new.call_count} calls"


@dataclass
class OutlineRow:
    """A step of the new file; or, without a `number`, an old one that it lacks."""

    number: str
    step: DeviceStep
    cells: list[OutlineCell | None]  # one for each column
    is_generated: bool = False

    @property
    def text(self) -> str:
        return self.step.text or ", ".join(call.tool for call in self.step.calls or ())

    @property
    def marks(self) -> set[Mark]:
        marks: set[Mark] = set()
        for cell in filter(None, self.cells):
            marks.update(cell.marks)
        if self.is_generated:
            marks.add("generated")
        return marks


class Outline(NamedTuple):
    before: Sequence[Document]
    result: Document
    columns: list[Column]
    rows: list[OutlineRow]
    offering_keys: frozenset[str]  # the classifiers that the result names


def build_outline(
    before: Sequence[Document],
    result: Document,
    options_for: OptionsFor,
    findings: Collection[Finding],
) -> Outline:
    """Set each step of the result beside the old steps of each device.

    `result` is unified, and `findings` are the trail's. Raises Refusal for a malformed file.
    """
    options = options_for(result.path)
    new_trail = read_for_replay(result)
    columns = _list_columns(before, new_trail, options_for)
    steps = _list_steps(new_trail, OTHERS, options.lineage)
    first_number = 0 if steps and steps[0].kind == "trailhead" else 1
    rows = [OutlineRow(str(number), step, []) for number, step in enumerate(steps, first_number)]

    dropped_before: dict[int, list[OutlineRow]] = defaultdict(list)  # by the index of a row
    old_texts: set[str] = set()
    for index, column in enumerate(columns):
        migration = _DeviceMigration(column, new_trail, findings, options)
        old_texts.update(step.text for step in migration.old)
        # The steps of a fallback file give way to those of the devices' own files.
        is_binding = column.device != OTHERS or len(before) == 1
        for row, cell in zip(rows, migration.build_cells(is_binding), strict=True):
            row.cells.append(cell)
        for at, step in migration.list_dropped_steps():
            row = _find_dropped_row(dropped_before[at], step, index, len(columns))
            row.cells[index] = OutlineCell(None, [step], {"dropped": ""})

    all_rows = []
    for at, row in enumerate(rows):
        _mark_wording(row, old_texts)
        all_rows += dropped_before[at]
        all_rows.append(row)
    all_rows += dropped_before[len(rows)]
    return Outline(before, result, columns, all_rows, new_trail.offering_keys)


def _list_columns(
    before: Sequence[Document], result: ReplayTrail, options_for: OptionsFor
) -> list[Column]:
    """Return each device that had a file or a key, and last the others."""
    options = options_for(result.document.path)
    keyed_names: set[str] = set()
    if result.name in GENERIC_NAMES:
        for key in result.keys - {ALL}:
            keyed_names.update(Lineage.file_names(key))
    names = Names(options_for, frozenset(keyed_names))
    present = [file.name for file in before]
    fallback = Lineage.file_run_by(present, OTHERS)
    source_of: dict[str, Document] = {}
    # The devices' own files come first, since each device is shown with the first that serves it.
    for source in sorted(before, key=lambda file: file.name in GENERIC_NAMES):
        if source.name in GENERIC_NAMES and source.name != fallback:
            continue  # it was hidden, so no device ran it
        if not is_legacy(source):
            devices = sorted(read_trail(source).offering_keys)
        elif own := names.classifier(source.path):
            # With --devices, a family's file stands only for those of them that ran it.
            devices = []
            for name in options.devices:
                if Lineage.file_run_by(present, name) == source.name:
                    devices.append(name)
            if not devices or own in options.devices:
                devices = [own]
        else:
            devices = devices_of(read_for_replay(source), present, result, options.lineage)
            # `all` serves any name, even that of a file which is named for a test.
            devices = [name for name in devices if name in result.keys]
        for device in devices or [OTHERS]:
            source_of.setdefault(device, source)
    order = sorted(options.lineage.broad_first(source_of), key=lambda device: device == OTHERS)
    return [Column(device, source_of[device]) for device in order]


def _find_dropped_row(
    rows: list[OutlineRow], step: DeviceStep, column: int, column_count: int
) -> OutlineRow:
    """Return the row in which another device lost the same step, or else add one."""
    for row in rows:
        if row.step.text == step.text and row.cells[column] is None:
            return row
    rows.append(OutlineRow("", step, [None] * column_count))
    return rows[-1]


def _mark_wording(row: OutlineRow, old_texts: Collection[str]) -> None:
    """Mark the row if its text is new, and each cell whose step had another text."""
    cells = [cell for cell in row.cells if cell]
    for cell in cells:
        if row.text not in old_texts and any(step.needs_wording for step in cell.old):
            row.is_generated = True
    for cell in cells:
        if row.is_generated and all(step.needs_wording for step in cell.old):
            continue
        other_texts = [step.text for step in cell.old if step.text not in ("", row.text)]
        if other_texts:
            cell.marks["joined"] = f"was “{other_texts[0]}”"
        elif not row.is_generated and row.text and any(not step.text for step in cell.old):
            cell.marks["joined"] = "had no text"


class _Link(NamedTuple):
    """Where one call or prompt went: each side is the index of a step, and of a call in it."""

    old: int
    old_call: int
    new: int
    new_call: int


class _DeviceMigration:
    """One device's old steps and new steps, and the links between them."""

    def __init__(
        self, column: Column, result: ReplayTrail, findings: Collection[Finding], options: Options
    ) -> None:
        source = read_for_replay(column.source)
        self.column = column
        self.findings = findings
        self.unproven: Trail | None = None  # the result, if the proof has not passed it
        if column.device != OTHERS and any(found.severity == "error" for found in findings):
            self.unproven = read_trail(result.document)
        self.options = options
        self.old = _list_steps(source, column.device, options.lineage)
        self.new = _list_steps(result, column.device, options.lineage)
        self.links = _find_links(source, result, column.device, options.lineage)

    def build_cells(self, is_binding: bool) -> list[OutlineCell]:
        """Return a cell for each new step. A difference is marked only if the file `is_binding`."""
        cells = [OutlineCell(step) for step in self.new]
        went_to: dict[int, int] = {}
        for link in self.links:
            cell = cells[link.new]
            if went_to.get(link.old) != link.new:
                cell.old.append(self.old[link.old])
            went_to[link.old] = link.new
            was = self.old[link.old].get_action(link.old_call)
            now = self.new[link.new].get_action(link.new_call)
            if was == now:
                continue
            if isinstance(was, Call) and isinstance(now, Call) and self._is_upgrade(was, now):
                cell.marks.setdefault("upgraded", " → ".join(dict.fromkeys((was.tool, now.tool))))
            elif is_binding:
                cell.marks["changed"] = ""
        self._mark_dropped_values(cells)
        if is_binding:
            self._mark_unlinked(cells)
        return cells

    def list_dropped_steps(self) -> list[tuple[int, DeviceStep]]:
        """Return the old steps that went nowhere, each with the index of the row that follows."""
        went_to = {link.old: link.new for link in self.links}
        dropped = []
        next_row = 0
        for index, step in enumerate(self.old):
            if index in went_to:
                next_row = went_to[index] + 1
            else:
                dropped.append((next_row, step))
        return dropped

    def _is_upgrade(self, was: Call, now: Call) -> bool:
        """Ask the proof. In a trail that it has passed, an upgrade for any device will do."""
        if self.unproven is None:
            return is_upgraded_among(was, [now], self.options)
        drivers, keys = self.unproven.drivers, self.unproven.classifiers
        return with_upgrades([was], [now], self.column.device, drivers, keys, self.options) == [now]

    def _mark_dropped_values(self, cells: Sequence[OutlineCell]) -> None:
        lines = set()
        for found in self.findings:
            if found.path == self.column.source.path and found.code in _DROPPING_CODES:
                lines.add(found.line)
        if not lines:
            return
        for cell in cells:
            if any(lines.intersection(lines_of(step.node)) for step in cell.old):
                cell.marks["dropped"] = "a value"

    def _mark_unlinked(self, cells: Sequence[OutlineCell]) -> None:
        """Mark the steps that come from nothing, and those that gained or lost a call."""
        arrived = Counter(link.new for link in self.links)
        for index, step in enumerate(self.new):
            if step.calls == [] and not arrived[index]:
                cells[index].marks["padded"] = ""
            elif arrived[index] < max(step.call_count, 1):  # a prompt counts as one
                cells[index].marks["changed"] = ""
        left = Counter(link.old for link in self.links)
        for link in self.links:
            if left[link.old] < self.old[link.old].call_count:
                cells[link.new].marks["changed"] = ""


def _list_steps(trail: ReplayTrail, device: str, lineage: Lineage) -> list[DeviceStep]:
    """Return the steps of a trail as the device runs them."""
    steps = []
    for step in trail.steps:
        node = node_at(trail.document, step.place)
        kind, text = step.prompt.kind, step.prompt.text
        if node.key == "trailhead":
            kind, text = "trailhead", step_text(mapping(node.data))
        elif node.key == "postcondition":
            kind = "verify"
        key = lineage.winner(step.recordings, device)
        calls = None
        if key is not None:
            calls = step.recordings[key]
        other_keys = [other for other in step.recordings if other != key]
        steps.append(DeviceStep(node, kind, text, calls, other_keys))
    return steps


def _find_links(old: ReplayTrail, new: ReplayTrail, device: str, lineage: Lineage) -> list[_Link]:
    """Return where each old call or prompt went, in order. What has no link was dropped."""
    run = RunLinks(old, new, device, lineage)
    old_numbers = {step.place: number for number, step in enumerate(old.steps)}
    new_numbers = {step.place: number for number, step in enumerate(new.steps)}
    links = set()
    for was, now in run.actions:
        old_number, new_number = old_numbers[was.step], new_numbers[now.step]
        links.add(_Link(old_number, _call_index(was), new_number, _call_index(now)))
    linked = {link.old for link in links}
    for old_place, new_place in run.steps.items():
        if old_numbers[old_place] not in linked:  # it has an empty recording
            links.add(_Link(old_numbers[old_place], 0, new_numbers[new_place], 0))
    return sorted(links)


def _call_index(placed: PlacedAction) -> int:
    index = placed.place[-1]
    if isinstance(placed.action, Call) and isinstance(index, int):
        return index
    return 0
