"""A migrated trail as steps by device, with what the migration did to each cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from migrate.analysis.outline_cells import Column, Mark, OutlineCell, cells_of
from migrate.analysis.outline_steps import OTHERS, DeviceStep, find_links, steps_of
from migrate.conversion import Options, OptionsFor
from migrate.findings import Finding
from migrate.lineage import GENERIC_NAMES, Lineage
from migrate.model.bundle import Names
from migrate.model.legacy import is_legacy
from migrate.model.unified import is_early, read_unified
from migrate.proof.actions import Call
from migrate.proof.links import devices_of
from migrate.proof.reader import read_for_replay
from migrate.proof.upgrades import is_upgraded_among, with_upgrades
from migrate.source import Document


@dataclass
class OutlineRow:
    """A step of the new file; or, without a `number`, an old one that it lacks."""

    number: str
    step: DeviceStep
    cells: list[OutlineCell | None]
    is_generated: bool = False

    @property
    def text(self) -> str:
        return self.step.text or ", ".join(call.tool for call in self.step.calls or ())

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
    """Set each step of the result beside the old steps of each device.

    `result` is unified, and `findings` are the trail's. Raises Refusal for a malformed file.
    """
    options = options_for(result.path)
    lineage = options.lineage
    has_failed = any(found.severity == "error" for found in findings)
    columns = _columns(before, result, options_for)
    new_trail = read_for_replay(result)
    steps = steps_of(new_trail, OTHERS, lineage)
    first = 0 if steps and steps[0].kind == "trailhead" else 1
    rows = [OutlineRow(str(n), step, []) for n, step in enumerate(steps, first)]
    gone: dict[int, list[OutlineRow]] = defaultdict(list)  # by the row that they come before
    worded = set()
    for index, column in enumerate(columns):
        old_trail = read_for_replay(column.source)
        old = steps_of(old_trail, column.device, lineage)
        worded |= {step.text for step in old}
        # The steps of a fallback file give way to those of the devices' own files.
        binds = column.device != OTHERS or len(before) == 1
        is_upgrade = _upgrade_test(result, column.device if has_failed else None, options)
        new = steps_of(new_trail, column.device, lineage)
        links = find_links(old_trail, new_trail, column.device, lineage)
        cells, lost = cells_of(old, new, links, column, findings, binds, is_upgrade)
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
            devices = devices_of(read_for_replay(source), present, read_for_replay(result), lineage)
            devices = devices or [OTHERS]
        sources = dict.fromkeys(devices, source) | sources
    order = sorted(lineage.broad_first(sources), key=lambda device: device == OTHERS)
    return [Column(device, sources[device]) for device in order]


def _upgrade_test(
    result: Document, device: str | None, options: Options
) -> Callable[[Call, Call], bool]:
    """Asks the proof: for this device, or, in a trail that it has passed, for any."""
    if not device:
        return lambda was, now: is_upgraded_among(was, [now], options)
    trail = read_unified(result, early=is_early(result))
    about = device, trail.drivers, trail.classifiers, options
    return lambda was, now: with_upgrades([was], [now], *about) == [now]


def _mark_joined(cell: OutlineCell, row: OutlineRow) -> None:
    if other := next((step.text for step in cell.old if step.text not in ("", row.text)), None):
        if not row.is_generated or not all(map(_is_unworded, cell.old)):
            cell.marks["joined"] = f"was “{other}”"
    elif not row.is_generated and row.text and any(not step.text for step in cell.old):
        cell.marks["joined"] = "had no text"


def _is_unworded(step: DeviceStep) -> bool:
    """The later calls of a trailhead become a step that has no text of its own."""
    return not step.text or (step.kind == "trailhead" and len(step.calls or ()) > 1)
