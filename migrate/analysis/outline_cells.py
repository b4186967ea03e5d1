"""What one device runs at each step of a migrated trail, and what the migration did there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from migrate.analysis.outline_steps import DeviceStep, Link
from migrate.findings import Finding
from migrate.proof.actions import Call
from migrate.proof.places import lines_of
from migrate.source import Document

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
        number = len(self.new.calls)
        return f"{number} call{'s' * (number > 1)}" if number else "nothing"


def cells_of(
    old: Sequence[DeviceStep],
    new: Sequence[DeviceStep],
    followed: Sequence[Link],
    column: Column,
    findings: Collection[Finding],
    binds: bool,
    is_upgrade: Callable[[Call, Call], bool],
) -> tuple[list[OutlineCell], list[tuple[int, DeviceStep]]]:
    """A device's cells, and the old steps that went nowhere, each with the row that follows it."""
    own = [found for found in findings if found.path == column.source.path]
    cells = [OutlineCell(step) for step in new]
    went: dict[int, int] = {}
    for link in followed:
        cell, step = cells[link.new], old[link.old]
        if went.get(link.old) != link.new:
            cell.old.append(step)
        went[link.old] = link.new
        was, now = _action(step, link.old_call), _action(new[link.new], link.new_call)
        if was == now:
            continue
        if isinstance(was, Call) and isinstance(now, Call) and is_upgrade(was, now):
            cell.marks.setdefault("upgraded", " → ".join(dict.fromkeys((was.tool, now.tool))))
        elif binds:
            cell.marks["changed"] = ""
    dropped = {found.line for found in own if found.code in _DROPPING}
    for cell in cells:
        if dropped and not all(dropped.isdisjoint(lines_of(step.node)) for step in cell.old):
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
        elif arrived[index] < max(len(step.calls or ()), 1):
            yield index, "changed"
    for link in followed:
        if left[link.old] < len(old[link.old].calls or ()):
            yield link.new, "changed"


def _action(step: DeviceStep, call: int) -> Call | str | None:
    """A call without the recorder's notes; or a prompt, or nothing."""
    if step.calls:
        return step.calls[call]
    return step.text if step.calls is None else None
