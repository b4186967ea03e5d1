"""One trail's steps by device, as a Markdown table that marks what the migration did."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from migrate.analysis.outline import Outline, OutlineCell, OutlineRow
from migrate.report.escape import markdown_code, markdown_text

_UNFOLDED = 4  # a longer run of steps without a mark shows only its first and its last
_TEXT = 160  # characters


def table(outline: Outline) -> str:
    others = "others" if len(outline.columns) > 1 else "every device"
    devices = (markdown_code(c.device) if c.device else others for c in outline.columns)
    rows = [["", "Step", *devices], ["--:", *["---"] * (len(outline.columns) + 1)]]
    return "\n".join(map(table_row, (*rows, *_rows(outline.rows))))


def table_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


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
