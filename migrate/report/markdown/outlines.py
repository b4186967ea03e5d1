"""The trails that need a look, each as a table that marks what the migration did."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from migrate.analysis.outline import Outline, OutlineRow
from migrate.analysis.outline_cells import MARKS, OutlineCell
from migrate.report.escape import markdown_code, markdown_text
from migrate.report.listing import Group
from migrate.report.markdown.blocks import (
    FRAME,
    cut_note,
    folded,
    path_label,
    table_row,
    weight,
)
from migrate.report.outcome import Outcome
from migrate.report.subjects import outline_of, subjects

_OUTLINES_MISSED = 10  # after so many that did not fit, the rest are not computed
_OUTLINES_OPEN = 3
_UNFOLDED = 4  # a longer run of steps without a mark shows only its first and its last
_TEXT = 160  # characters


def outlines_section(outcome: Outcome, grouped: Sequence[Group], room: int) -> str:
    """The section that outlines each trail that needs a look and has a step to mark."""
    waiting = [
        subject
        for subject in subjects(outcome, grouped)
        if subject.needs_a_look and subject.has_result and outcome.contents
        if subject.unit and subject.unit.kind == "trails"
    ]
    legend = {mark: f"**{mark}**: {meaning}." for mark, meaning in MARKS.items()}
    room -= sum(map(weight, legend.values())) + FRAME
    blocks: list[str] = []
    used: set[str] = set()
    missed = 0
    for subject in waiting:
        if missed >= _OUTLINES_MISSED:
            missed += 1
        elif (outline := outline_of(outcome, subject)) and any(row.marks for row in outline.rows):
            marks = [mark for mark in MARKS if any(mark in row.marks for row in outline.rows)]
            label = f"{path_label(subject.path)}: {', '.join(marks)}"
            block = folded(label, _grid(outline), unfolded=len(blocks) < _OUTLINES_OPEN)
            if weight(block) > room:
                missed += 1
                continue
            blocks.append(block)
            used.update(marks)
            room -= weight(block)
    if not blocks and not missed:
        return ""
    key = "<br>".join(words for mark, words in legend.items() if mark in used)
    page = "`verify --format html`" if outcome.is_final else "`--format html`"
    cut = cut_note(missed, "trail", page)
    return "\n\n".join(filter(None, ["### Trails that need a look", key, *blocks])) + cut


def _grid(outline: Outline) -> str:
    others = "others" if len(outline.columns) > 1 else "every device"
    devices = (markdown_code(c.device) if c.device else others for c in outline.columns)
    rows = [["", "Step", *devices], ["--:", *["---"] * (len(outline.columns) + 1)]]
    return "\n".join(map(table_row, (*rows, *_rows(outline.rows))))


def _rows(rows: Sequence[OutlineRow]) -> Iterator[list[str]]:
    for is_marked, run in groupby(rows, key=lambda row: bool(row.marks)):
        first, *rest = run
        yield _row(first)
        if not is_marked and len(rest) >= _UNFOLDED:
            yield ["", f"*{len(rest) - 1} more steps as they were*", *[""] * len(first.cells)]
            rest = rest[-1:]
        yield from map(_row, rest)


def _row(row: OutlineRow) -> list[str]:
    kind = f"*{row.step.kind}:* " if row.step.kind != "step" else ""
    text = kind + _short(row.text)
    if not row.number:
        text = f"<del>{text}</del>"
    return [row.number, text + " **generated**" * row.is_generated, *map(_cell, row.cells)]


def _cell(cell: OutlineCell | None) -> str:
    if cell is None:
        return ""
    marks = (f"**{mark}** {_short(words)}".rstrip() for mark, words in cell.marks.items())
    return "<br>".join(marks) or cell.runs


def _short(text: str) -> str:
    return markdown_text(text if len(text) <= _TEXT else f"{text[:_TEXT].rstrip()}…")
