"""A migrated trail as steps by device, with what the migration did to each cell."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from migrate.conversion import OptionsFor
from migrate.findings import Finding
from migrate.lineage import GENERIC_NAMES, Lineage
from migrate.model.bundle import Names
from migrate.model.legacy import is_legacy
from migrate.model.recording import effect
from migrate.model.unified import is_early, read_unified
from migrate.source import Document
from migrate.units.places.lines import lines_of
from migrate.units.places.steps import (
    OTHERS,
    DeviceStep,
    Link,
    devices_of,
    links,
    steps_of,
)

Mark = Literal["changed", "joined", "padded", "generated", "upgraded", "dropped"]
MARKS: dict[Mark, str] = {
    "changed": "The device no longer runs what it ran here",
    "joined": "The device's step now has another file's text",
    "padded": "The device lacked the step, and skips it",
    "generated": "Nobody had worded these calls, so the text is new",
    "upgraded": "A call has today's name or arguments",
    "dropped": "A step or value has no place in the new file",
}
_DROPPING = ("kept-as-comment", "value-lost")


class Column(NamedTuple):
    device: str  # OTHERS for those without a file of their own
    source: Document


@dataclass
class OutlineCell:
    """What one device runs at one step, and the old steps that this comes from."""

    new: DeviceStep | None
    old: list[DeviceStep] = field(default_factory=list)
    marks: dict[Mark, str] = field(default_factory=dict)  # each with a few words, or ""

    @property
    def runs(self) -> str:
        if self.new is None:
            return ""
        if self.new.calls is None:
            return "LLM"
        calls = len(self.new.calls)
        return f"{calls} call{'s' * (calls > 1)}" if calls else "nothing"


@dataclass
class OutlineRow:
    """A step of the new file; or, without a `number`, an old one that it lacks."""

    number: str
    step: DeviceStep
    cells: list[OutlineCell | None]
    is_generated: bool = False

    @property
    def text(self) -> str:
        return self.step.text or ", ".join(map(_tool, self.step.calls or ()))

    @property
    def marks(self) -> set[Mark]:
        marks = {mark for cell in self.cells if cell for mark in cell.marks}
        return marks | {"generated"} if self.is_generated else marks


class Outline(NamedTuple):
    before: Sequence[Document]
    result: Document
    columns: list[Column]
    rows: list[OutlineRow]


def outline(
    before: Sequence[Document],
    result: Document,
    options_for: OptionsFor,
    findings: Collection[Finding],
) -> Outline:
    """`result` is unified, and `findings` are the trail's. Raises Refusal for a malformed file."""
    lineage = options_for(result.path).lineage
    columns = _columns(before, result, options_for)
    steps = steps_of(result, OTHERS, lineage)
    first = 0 if steps and steps[0].kind == "trailhead" else 1
    rows = [OutlineRow(str(n), step, []) for n, step in enumerate(steps, first)]
    gone: dict[int, list[OutlineRow]] = defaultdict(list)  # by the row that they come before
    worded = set()
    for index, column in enumerate(columns):
        old = steps_of(column.source, column.device, lineage)
        worded |= {step.text for step in old}
        # The steps of a fallback file give way to those of the devices' own files.
        binds = column.device != OTHERS or len(before) == 1
        cells, lost = _follow(
            old, steps_of(result, column.device, lineage), column, findings, binds
        )
        for row, cell in zip(rows, cells, strict=True):
            row.cells.append(cell)
        for at, step in lost:
            same = (r for r in gone[at] if r.step.text == step.text and not r.cells[index])
            if not (twin := next(same, None)):
                gone[at].append(twin := OutlineRow("", step, [None] * len(columns)))
            twin.cells[index] = OutlineCell(None, [step], {"dropped": ""})
    for row in rows:
        sources = [step for cell in row.cells if cell for step in cell.old]
        row.is_generated = row.text not in worded and any(map(_is_unworded, sources))
        for cell in filter(None, row.cells):
            _mark_joined(cell, row)
    woven = [row for at in range(len(rows) + 1) for row in (*gone[at], *rows[at : at + 1])]
    return Outline(before, result, columns, woven)


def _columns(before: Sequence[Document], result: Document, options_for: OptionsFor) -> list[Column]:
    """Each device that had a file or a key, and last the others."""
    options = options_for(result.path)
    lineage = options.lineage
    names, present = Names.beside([result], options_for), [file.name for file in before]
    fallback = Lineage.file_run_by(present, OTHERS)
    sources: dict[str, Document] = {}
    for source in sorted(before, key=lambda file: file.name in GENERIC_NAMES):
        if source.name in GENERIC_NAMES and source.name != fallback:
            continue  # it was hidden, so no device ran it
        if not is_legacy(source):
            devices = sorted(read_unified(source, early=is_early(source)).offering_keys) or [OTHERS]
        elif own := names.classifier(source.path):
            # With `--devices`, a family's file stands only for those of them that ran it.
            heirs = [d for d in options.devices if Lineage.file_run_by(present, d) == source.name]
            devices = heirs if heirs and own not in options.devices else [own]
        else:
            devices = devices_of(source, before, result, lineage)
        sources = dict.fromkeys(devices, source) | sources
    order = sorted(lineage.broad_first(sources), key=lambda device: device == OTHERS)
    return [Column(device, sources[device]) for device in order]


def _follow(
    old: Sequence[DeviceStep],
    new: Sequence[DeviceStep],
    column: Column,
    findings: Collection[Finding],
    binds: bool,
) -> tuple[list[OutlineCell], list[tuple[int, DeviceStep]]]:
    """A device's cells, and the old steps that went nowhere, each with the row that follows it."""
    own = [found for found in findings if found.path == column.source.path]
    # Calls that differ were upgraded, unless the proof found fault with this device.
    is_faithful = not any(found.severity == "error" for found in own)
    cells = [OutlineCell(step) for step in new]
    went: dict[int, int] = {}
    followed = links(old, new)
    for link in followed:
        cell, step = cells[link.new], old[link.old]
        if went.get(link.old) != link.new:
            cell.old.append(step)
        went[link.old] = link.new
        was, now = _action(step, link.old_call), _action(new[link.new], link.new_call)
        if was != now and is_faithful and was[0] and now[0]:
            cell.marks.setdefault("upgraded", " → ".join(dict.fromkeys((was[0], now[0]))))
        elif was != now and binds:
            cell.marks["changed"] = ""
    dropped = [found.line for found in own if found.code in _DROPPING]
    for cell in cells:
        if any(line in lines_of(step.node) for line in dropped for step in cell.old):
            cell.marks["dropped"] = "a value"
    if binds:
        for index, mark in _unaccounted(old, new, followed):
            cells[index].marks[mark] = ""
    lost, after = [], 0
    for index, step in enumerate(old):
        after = went[index] + 1 if index in went else after
        if index not in went:
            lost.append((after, step))
    return cells, lost


def _unaccounted(
    old: Sequence[DeviceStep], new: Sequence[DeviceStep], followed: Sequence[Link]
) -> Iterator[tuple[int, Mark]]:
    """The new steps that the old file has nothing for, and those that gained or lost a call."""
    arrived, left = Counter(link.new for link in followed), Counter(link.old for link in followed)
    for index, step in enumerate(new):
        if step.calls == [] and not arrived[index]:
            yield index, "padded"
        elif arrived[index] < len(step.calls or [None]):
            yield index, "changed"
    for link in followed:
        if left[link.old] < len(old[link.old].calls or ()):
            yield link.new, "changed"


def _mark_joined(cell: OutlineCell, row: OutlineRow) -> None:
    if other := next((step.text for step in cell.old if step.text not in ("", row.text)), None):
        if not row.is_generated or not all(map(_is_unworded, cell.old)):
            cell.marks["joined"] = f"was “{other}”"
    elif not row.is_generated and row.text and any(not step.text for step in cell.old):
        cell.marks["joined"] = "had no text"


def _is_unworded(step: DeviceStep) -> bool:
    """The later calls of a trailhead become a step that has no text of its own."""
    return not step.text or (step.kind == "trailhead" and len(step.calls or ()) > 1)


def _action(step: DeviceStep, call: int) -> tuple[str, Any]:
    """A call without the recorder's notes; or a prompt, or nothing."""
    if not step.calls:
        return "", step.text if step.calls is None else None
    name = _tool(step.calls[call])
    return name, effect(name, step.calls[call][name])[1] if name else step.calls[call]


def _tool(call: Any) -> str:
    return str(next(iter(call), "")) if isinstance(call, dict) else ""
