"""Set a migrated trail out as steps by device, with what the migration did to each cell.

It goes by the old files and the new one alone, along the proof's traces, so it also serves a
migration that someone else made. An outline holds no parsed file: the worker that has parsed the
files can make it, and send it to the report.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from migrate.conversion import Options, OptionsFor, ParsedFiles
from migrate.findings import Finding, Refusal
from migrate.lineage import ALL, GENERIC_NAMES, Lineage, stem_of
from migrate.model.bundle import Names
from migrate.model.reader import read_trail
from migrate.model.trail import Trail, is_legacy
from migrate.phrasing import pluralize
from migrate.proof.devices import find_devices_without_file
from migrate.proof.links import PlacedAction, RunLinks, find_devices_that_ran
from migrate.proof.places import find_line_range
from migrate.proof.reader import Call, ReplayStep, ReplayTrail, read_for_replay, read_step_text
from migrate.proof.upgrades import apply_upgrades, is_upgraded_among
from migrate.source import Node, Place, mapping, node_at

OTHERS = ""  # the device that no key and no file names

Mark = Literal[
    "changed", "will-not-run", "joined", "padded", "generated", "upgraded", "commented", "dropped"
]
MARKS: dict[Mark, str] = {
    "changed": "The device no longer runs what it ran here",
    "will-not-run": "Trailblaze would not run something here",
    "joined": "The device's step now has another file's text",
    "padded": "The device lacked the step, and skips it",
    "generated": "Nobody had worded these calls, so the text is new",
    "upgraded": "A call has today's name or arguments",
    "commented": "A step or value is kept as a comment",
    "dropped": "A step or value is gone from the new file",
}


class Column(NamedTuple):
    """A device, and the name of the old file that it ran."""

    device: str  # OTHERS for those without a file of their own
    source: str  # "" if it ran none
    lender: str = ""  # the sibling whose file it is, as when ios-ipad ran that of ios-iphone

    @property
    def is_for_any_device(self) -> bool:
        """Whether it stands for every device that has no column of its own."""
        return self.device in (OTHERS, ALL)


class OutlineCell(NamedTuple):
    """What one device runs at one step, and where that stands in its old file and the new one."""

    runs: str  # in a word or two
    has_calls: bool
    marks: Mapping[Mark, str]  # each with a few words, or ""
    old_lines: str  # as in `3-9 12-15`
    new_lines: str


class OutlineRow(NamedTuple):
    """A step of the new file; or, without a `number`, an old one that it lacks."""

    number: str
    kind: str  # step, verify or trailhead
    text: str
    cells: list[OutlineCell | None]  # one for each column
    is_generated: bool = False

    @property
    def marks(self) -> set[Mark]:
        marks: set[Mark] = set()
        for cell in filter(None, self.cells):
            marks.update(cell.marks)
        if self.is_generated:
            marks.add("generated")
        return marks


class Outline(NamedTuple):
    """A trail as a table, with a row for each step and a column for each device."""

    columns: list[Column]
    rows: list[OutlineRow]
    offering_keys: frozenset[str]  # the classifiers that the result names

    @property
    def marks(self) -> list[Mark]:
        """The marks that its steps have, in the order of the legend."""
        used: set[Mark] = set()
        for row in self.rows:
            used.update(row.marks)
        return [mark for mark in MARKS if mark in used]


def build_outline(
    files: ParsedFiles, options_for: OptionsFor, findings: Collection[Finding]
) -> Outline | None:
    """Set each step of a trail beside the old steps of each device. `findings` are the trail's.

    Returns None if the result is a legacy file, or if a file is malformed.
    """
    if is_legacy(files.result):
        return None
    try:
        return _OutlineBuilder(files, options_for, findings).build()
    except Refusal:
        return None


def mark_unplaced_value(found: Finding, options: Options) -> Mark | None:
    """Return what became of the value that a finding says has no place, if it says that."""
    if found.code == "value-lost":
        return "dropped"
    if found.code != "kept-as-comment":
        return None
    if options.drop_unused and found.accepted:  # that flag accepts what it leaves out
        return "dropped"
    return "commented"


# Steps, and their lines


class _DeviceStep(NamedTuple):
    """A step as one device runs it."""

    node: Node
    kind: str
    text: str  # "" if nobody worded it
    calls: Sequence[Call] | None  # None if the LLM runs it
    spans: Sequence[range]  # its lines, without the recordings of other devices

    @property
    def lines(self) -> str:
        """Its spans, as in `3-9 12-15`."""
        return " ".join([f"{span.start}-{span.stop - 1}" for span in self.spans])

    @property
    def call_count(self) -> int:
        return len(self.calls or ())

    @property
    def action_count(self) -> int:
        """How many calls it has, or one for a prompt."""
        return self.call_count or 1

    @property
    def label(self) -> str:
        """Its text, or else the tools that it calls."""
        if self.text or not self.calls:
            return self.text
        return ", ".join(call.tool for call in self.calls)

    @property
    def needs_wording(self) -> bool:
        """Whether it has no text, or is a trailhead whose later calls become a step without one."""
        return not self.text or (self.kind == "trailhead" and self.call_count > 1)

    def has_line(self, line: int) -> bool:
        return any(line in span for span in self.spans)

    def get_action(self, index: int) -> Call | str | None:
        """Return one of its calls; or the LLM's prompt; or None if the step does nothing."""
        if self.calls is None:
            return self.text
        if not self.calls:
            return None
        return self.calls[index]


class _WrittenStep:
    """A step as its file has it, with the recordings of all devices."""

    def __init__(self, trail: ReplayTrail, step: ReplayStep) -> None:
        self._node = node_at(trail.document, step.place)
        self._recordings = step.recordings
        self._kind, self._text = step.prompt.kind, step.prompt.text
        if self._node.key == "trailhead":
            self._kind, self._text = "trailhead", read_step_text(mapping(self._node.data))
        elif self._node.key == "postcondition":
            self._kind = "verify"

        self._lines = _find_lines(self._node)
        self._lines_by_key: dict[str, range] = {}  # of the recordings with lines of their own
        self._recording_lines: range | None = None  # of all of them, with the `recording:` above
        if step.recordings and self._node.is_block and not trail.is_legacy:
            self._find_recordings()

    def pick_for(self, device: str, lineage: Lineage) -> _DeviceStep:
        """Return the step as the device runs it."""
        key = lineage.winner(self._recordings, device)
        calls = None
        if key is not None:
            calls = self._recordings[key]
        return _DeviceStep(self._node, self._kind, self._text, calls, self._list_spans(key))

    def _find_recordings(self) -> None:
        """Note the lines of the recordings, so that a device can be shown only its own."""
        holder = self._node.get("recording")
        if holder is None:  # an early file has the keys on the step
            holder = self._node
        else:
            self._recording_lines = _find_lines(holder)
        if not holder.is_block:
            return
        for node in holder.children:
            if node.key in self._recordings:
                self._lines_by_key[node.key] = _find_lines(node)

    def _list_spans(self, key: str | None) -> list[range]:
        """Return the step's lines without the recordings of other keys."""
        if key is None and self._recording_lines:
            gaps = [self._recording_lines]
        else:
            gaps = [lines for other, lines in self._lines_by_key.items() if other != key]
        spans = []
        start, stop = self._lines.start, self._lines.stop
        for gap in gaps:
            if gap.start > start:
                spans.append(range(start, gap.start))
            start = gap.stop
        if start < stop:
            spans.append(range(start, stop))
        return spans


def _find_lines(node: Node) -> range:
    """Return the numbers of a node's lines, with the comments above it."""
    lines = find_line_range(node)
    return range(lines.start - len(node.above), lines.stop)


class _TrailSteps:
    """The steps of an old or a new file."""

    def __init__(self, trail: ReplayTrail) -> None:
        self.trail = trail
        self.index_by_place: dict[Place, int] = {}
        self.recorded_keys: set[str] = set()  # without `all`, which is no device's own
        self._steps = []
        for index, step in enumerate(trail.steps):
            self.index_by_place[step.place] = index
            self.recorded_keys.update(step.recordings)
            self._steps.append(_WrittenStep(trail, step))
        self.recorded_keys.discard(ALL)

    def list_for(self, device: str, lineage: Lineage) -> list[_DeviceStep]:
        """Return the steps as the device runs them."""
        return [step.pick_for(device, lineage) for step in self._steps]


# The table


@dataclass(slots=True)
class _StepHistory:
    """One device's new step, with the old steps that it comes from."""

    new: _DeviceStep
    old: list[_DeviceStep] = field(default_factory=list)
    marks: dict[Mark, str] = field(default_factory=dict)

    def make_cell(self) -> OutlineCell:
        calls = self.new.calls
        if calls is None:
            runs = "LLM"
        elif not calls:
            runs = "nothing"
        elif len(calls) == 1:
            runs = "1 call"
        else:
            runs = f"{len(calls)} calls"
        old_lines = " ".join(step.lines for step in self.old)
        return OutlineCell(runs, bool(calls), self.marks, old_lines, self.new.lines)


class _OutlineBuilder:
    """Makes the outline of one trail."""

    def __init__(
        self, files: ParsedFiles, options_for: OptionsFor, findings: Collection[Finding]
    ) -> None:
        self._files = files
        self._options_for = options_for
        self._options = options_for(files.result.path)
        self._findings = findings
        self._result = _TrailSteps(read_for_replay(files.result))
        self._sources: dict[str, _TrailSteps] = {}  # by file name
        for file in files.sources:
            self._sources[file.name] = _TrailSteps(read_for_replay(file))

    def build(self) -> Outline:
        """Follow each column's device through the migration, and then make the rows."""
        columns = self._list_columns()
        histories_by_column = []
        old_texts: set[str] = set()
        dropped_before: dict[int, list[OutlineRow]] = defaultdict(list)  # by a new step's index
        for index, column in enumerate(columns):
            if not column.source:
                new_steps = self._result.list_for(column.device, self._options.lineage)
                histories_by_column.append(list(map(_StepHistory, new_steps)))
                continue
            source = self._sources[column.source]
            migration = _DeviceMigration(
                column.device, source, self._result, self._findings, self._options
            )
            old_texts.update(step.text for step in migration.old)
            # The steps of a fallback file give way to those of the devices' own files.
            is_binding = column.device != OTHERS or len(self._sources) == 1
            histories_by_column.append(migration.trace_steps(is_binding))
            for at, step in migration.list_dropped_steps():
                row = _find_dropped_row(dropped_before[at], step, index, len(columns))
                marks = {self._mark_unplaced_step(step, is_binding): ""}
                row.cells[index] = OutlineCell("", False, marks, step.lines, "")

        steps = self._result.list_for(OTHERS, self._options.lineage)
        first_number = 1
        if steps and steps[0].kind == "trailhead":
            first_number = 0
        rows = []
        for at, step in enumerate(steps):
            rows += dropped_before[at]
            histories = [column[at] for column in histories_by_column]
            rows.append(_make_row(first_number + at, step, histories, old_texts))
        rows += dropped_before[len(steps)]
        return Outline(columns, rows, self._result.trail.offering_keys)

    def _mark_unplaced_step(self, step: _DeviceStep, is_binding: bool) -> Mark:
        """Return whether an old step that went nowhere is a comment now, or is gone.

        If its file `is_binding` and the trail is not faithful, a comment is no excuse.
        """
        if is_binding and any(found.severity == "error" for found in self._findings):
            return "dropped"
        texts = [step.text] if step.text else [call.tool for call in step.calls or ()]
        if texts and all(_keep_letters(text) in self._comment_letters for text in texts):
            return "commented"
        return "dropped"

    @cached_property
    def _comment_letters(self) -> str:
        """The letters and digits of the result's comment lines."""
        lines = self._files.result.text.splitlines()
        comments = [line for line in lines if line.lstrip().startswith("#")]
        return _keep_letters("".join(comments))

    def _list_columns(self) -> list[Column]:
        """Return each device that has a file or a key, or borrowed a file, and last the others."""
        names = self._read_names()
        fallback = Lineage.file_run_by(self._sources, OTHERS)
        columns: dict[str, Column] = {}
        # Each device is shown with the first file that serves it, so the fallback comes last.
        for name, source in self._sources.items():
            if name not in GENERIC_NAMES:
                for device in self._list_devices(source.trail, names) or [OTHERS]:
                    columns.setdefault(device, Column(device, name))
        for column in self._list_devices_without_file(names):
            columns.setdefault(column.device, column)
        if fallback:  # any other generic file was hidden, so no device ran it
            for device in self._list_devices(self._sources[fallback].trail, names) or [OTHERS]:
                # A key `ios-ipad` of trail.yaml was hidden too, if there is an ios.trail.yaml.
                name = Lineage.file_run_by(self._sources, device) or fallback
                columns.setdefault(device, Column(device, name))
        for key in self._find_hidden_keys(columns):
            columns[key] = Column(key, self._find_source(key, names))
        devices = self._options.lineage.broad_first(columns)
        devices.sort(key=lambda device: device == OTHERS)
        return [columns[device] for device in devices]

    def _read_names(self) -> Names:
        """Return what the old files' names mean. A key of the result makes its name a device's."""
        result = self._result.trail
        keyed_names: set[str] = set()
        if result.name in GENERIC_NAMES:
            for key in result.keys - {ALL}:
                keyed_names.update(Lineage.file_names(key))
        return Names(self._options_for, frozenset(keyed_names))

    def _list_devices(self, source: ReplayTrail, names: Names) -> list[str]:
        """Return the devices that an old file was for, or none if it was for any."""
        options, result = self._options, self._result.trail
        if not source.is_legacy:
            return sorted(read_trail(source.document).offering_keys)
        own = names.classifier(source.document.path)
        if own is None:
            devices = find_devices_that_ran(source, list(self._sources), result, options.lineage)
            # `all` serves any name, even that of a file which is named for a test.
            return [device for device in devices if device in result.keys]
        if own in options.devices:
            return [own]
        # With --devices, a family's file stands only for those of them that ran it.
        members = []
        for device in options.devices:
            if Lineage.file_run_by(self._sources, device) == source.name:
                members.append(device)
        return members or [own]

    def _list_devices_without_file(self, names: Names) -> list[Column]:
        """Return the known devices that had no file, and do not run what any other device does.

        Such a device ran the file of a sibling, or ran the fallback and now has recordings, if
        only the `[]` with which it skips other files' steps.
        """
        if not all(names.is_member(file.path) for file in self._files.sources):
            return []  # a trail that is named for its test is run by its path
        trails = [source.trail for source in self._sources.values()]
        columns = []
        for device in find_devices_without_file(trails, self._files.neighbours, self._options):
            name = device.source.name
            if name not in GENERIC_NAMES:
                columns.append(Column(device.name, name, lender=stem_of(name)))
            elif self._options.lineage.winner(self._result.recorded_keys, device.name):
                columns.append(Column(device.name, name))
        return columns

    def _find_hidden_keys(self, devices: Collection[str]) -> set[str]:
        """Return the keys of the result whose recordings none of these devices replays."""
        hidden = self._result.recorded_keys.difference(devices)
        for step in self._result.trail.steps:
            if not hidden:
                break
            for device in devices:
                hidden.discard(self._options.lineage.winner(step.recordings, device) or ALL)
        return hidden

    def _find_source(self, device: str, names: Names) -> str:
        """Return the name of the old file that a device ran, or "" if it is none of the sources."""
        for file in self._files.sources:
            if not names.is_member(file.path):  # it was run by its path, on any device
                return file.name
        name = Lineage.file_run_by({*self._sources, *self._files.neighbours}, device)
        if name is not None and name in self._sources:
            return name
        return ""


def _keep_letters(text: str) -> str:
    """Return a text's letters and digits, which are the same however YAML folds and quotes it."""
    return "".join(filter(str.isalnum, text))


def _find_dropped_row(
    rows: list[OutlineRow], step: _DeviceStep, column: int, column_count: int
) -> OutlineRow:
    """Return the row in which another device lost the same step, or else add one."""
    for row in rows:
        if row.text == step.label and row.cells[column] is None:
            return row
    rows.append(OutlineRow("", step.kind, step.label, [None] * column_count))
    return rows[-1]


def _make_row(
    number: int, step: _DeviceStep, histories: Sequence[_StepHistory], old_texts: Collection[str]
) -> OutlineRow:
    """Return a new step's row. It is marked if its text is new, and a cell if it had another."""
    text = step.label
    is_generated = text not in old_texts and any(map(_had_unworded_step, histories))
    cells: list[OutlineCell | None] = []
    for history in histories:
        words = _word_former_text(history.old, text, is_generated)
        if words:
            history.marks["joined"] = words
        cells.append(history.make_cell())
    return OutlineRow(str(number), step.kind, text, cells, is_generated)


def _had_unworded_step(history: _StepHistory) -> bool:
    return any(step.needs_wording for step in history.old)


def _word_former_text(old: Sequence[_DeviceStep], text: str, is_generated: bool) -> str:
    """Return what a device's old steps said instead of `text`, or "" if they were not joined."""
    if is_generated and all(step.needs_wording for step in old):
        return ""
    words = ""
    for step in old:
        if step.text not in ("", text):
            return f"was “{step.text}”"
        if text and not step.text and not is_generated:
            words = "had no text"
    return words


# One device


class _Link(NamedTuple):
    """Where one call or prompt went: each side is the index of a step, and of a call in it."""

    old: int
    old_call: int
    new: int
    new_call: int


class _DeviceMigration:
    """One device's old steps and new steps, and the links between them."""

    def __init__(
        self,
        device: str,
        source: _TrailSteps,
        result: _TrailSteps,
        findings: Collection[Finding],
        options: Options,
    ) -> None:
        self._device = device
        self._options = options
        self._unproven: Trail | None = None  # the result, if the proof has not passed it
        self._findings: list[Finding] = []  # those about the old file
        for found in findings:
            if found.severity == "error" and device != OTHERS and self._unproven is None:
                self._unproven = read_trail(result.trail.document)
            if found.path == source.trail.document.path:
                self._findings.append(found)
        self.old = source.list_for(device, options.lineage)
        self._new = result.list_for(device, options.lineage)
        self._links = _link_equal_steps(self.old, self._new)
        if not self._links:
            self._links = _link_by_trace(source, result, device, options.lineage)

    def trace_steps(self, is_binding: bool) -> list[_StepHistory]:
        """Return each new step's history. A difference is marked only if the file `is_binding`."""
        histories = [_StepHistory(step) for step in self._new]
        for link in self._links:
            history, old = histories[link.new], self.old[link.old]
            if not history.old or history.old[-1] is not old:
                history.old.append(old)
            was, now = old.get_action(link.old_call), history.new.get_action(link.new_call)
            if was == now:
                continue
            if isinstance(was, Call) and isinstance(now, Call) and self._is_upgrade(was, now):
                tools = dict.fromkeys([was.tool, now.tool])
                history.marks.setdefault("upgraded", " → ".join(tools))
            elif is_binding:
                history.marks["changed"] = ""
        self._mark_unplaced_values(histories)
        self._mark_dead_calls(histories)
        if is_binding:
            self._mark_unlinked(histories)
        return histories

    def list_dropped_steps(self) -> list[tuple[int, _DeviceStep]]:
        """Return the old steps that went nowhere, each with the index of the step that follows."""
        went_to = {link.old: link.new for link in self._links}
        dropped = []
        next_step = 0
        for index, step in enumerate(self.old):
            if index in went_to:
                next_step = went_to[index] + 1
            else:
                dropped.append((next_step, step))
        return dropped

    def _is_upgrade(self, was: Call, now: Call) -> bool:
        """Return whether the proof takes `now` for an upgrade of `was`.

        In a trail that the proof has passed, an upgrade for any device will do.
        """
        if self._unproven is None:
            return is_upgraded_among(was, [now], self._options)
        drivers, keys = self._unproven.drivers, self._unproven.classifiers
        return apply_upgrades([was], [now], self._device, drivers, keys, self._options) == [now]

    def _mark_unplaced_values(self, histories: Sequence[_StepHistory]) -> None:
        """Mark each step in whose old lines a finding says that a value has no place."""
        for found in self._findings:
            mark = mark_unplaced_value(found, self._options)
            if mark is None:
                continue
            for history in histories:
                if any(step.has_line(found.line) for step in history.old):
                    history.marks[mark] = "a value"

    def _mark_dead_calls(self, histories: Sequence[_StepHistory]) -> None:
        """Mark each step that has a `will-not-run` finding in the device's own lines."""
        counts: Counter[int] = Counter()  # by the step's index
        for found in self._findings:
            if found.code != "will-not-run" or found.is_doubt or found.result is None:
                continue
            for index, history in enumerate(histories):
                was_here = any(step.has_line(found.line) for step in history.old)
                if was_here and history.new.has_line(found.result.line):
                    counts[index] += 1
        for index, count in counts.items():
            calls = pluralize(histories[index].new.call_count, "call")
            histories[index].marks["will-not-run"] = f"{pluralize(count, 'finding')} in {calls}"

    def _mark_unlinked(self, histories: Sequence[_StepHistory]) -> None:
        """Mark the steps that come from nothing, and those that gained or lost a call."""
        left: Counter[int] = Counter()  # how many links leave each old step
        arrived: Counter[int] = Counter()
        for link in self._links:
            left[link.old] += 1
            arrived[link.new] += 1
        for index, step in enumerate(self._new):
            if step.calls == [] and not arrived[index]:
                histories[index].marks["padded"] = ""
            elif arrived[index] < step.action_count:
                histories[index].marks["changed"] = ""
        for link in self._links:
            if left[link.old] < self.old[link.old].call_count:
                histories[link.new].marks["changed"] = ""


def _link_equal_steps(old: Sequence[_DeviceStep], new: Sequence[_DeviceStep]) -> list[_Link]:
    """Link the steps one to one if the device runs the same ones, and skips all that it lacked.

    Otherwise return no link. Most runs are like this, and following their traces would take
    much of an outline's time.
    """
    busy = [index for index, step in enumerate(new) if step.calls != []]
    if len(busy) != len(old):
        return []
    links = []
    for old_index, new_index in enumerate(busy):
        was, now = old[old_index], new[new_index]
        if was.calls != now.calls or (was.calls is None and was.text != now.text):
            return []
        for call in range(was.action_count):
            links.append(_Link(old_index, call, new_index, call))
    return links


def _link_by_trace(
    old: _TrailSteps, new: _TrailSteps, device: str, lineage: Lineage
) -> list[_Link]:
    """Return where each old call or prompt went, in order. What has no link was dropped."""
    run = RunLinks(old.trail, new.trail, device, lineage)
    links = set()
    linked = set()  # the old steps with an action that went somewhere
    for was, now in run.actions:
        old_index, new_index = old.index_by_place[was.step], new.index_by_place[now.step]
        links.add(_Link(old_index, _get_call_index(was), new_index, _get_call_index(now)))
        linked.add(old_index)
    for old_place, new_place in run.steps.items():
        old_index = old.index_by_place[old_place]
        if old_index not in linked:  # it has an empty recording
            links.add(_Link(old_index, 0, new.index_by_place[new_place], 0))
    return sorted(links)


def _get_call_index(placed: PlacedAction) -> int:
    """Return the index of a call in its step, or 0 for a prompt or a trailhead's one call."""
    index = placed.place[-1]
    if isinstance(placed.action, Call) and isinstance(index, int):
        return index
    return 0
