"""What `coverage` prints: a matrix for each trail and trailmap, and the totals by device.

Each format lists only the matrices that are `shown`, but its totals count all of the coverage.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import click
from rich.cells import cell_len

from migrate.analysis.coverage import Coverage, Matrix, MatrixRow
from migrate.analysis.state import STATES, Cell, State
from migrate.phrasing import pluralize
from migrate.report.escape import escape_line, escape_markdown, format_code, format_table_row
from migrate.report.json import encode_findings, format_document

_MAX_STEP_WIDTH = 60


@dataclass(frozen=True)
class _CoverageTable:
    """A table of plain text, for a terminal or for Markdown."""

    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    first_number_column: int | None = None  # this one and those after it are aligned right
    highlight: str | None = None  # cells with this text stand out

    def format_text(self) -> list[str]:
        """Return the table's lines, with the columns lined up.

        It is not rich's table, which wraps to the terminal and takes seconds for a repository.
        """
        head = list(map(escape_line, self.head))
        rows = [list(map(escape_line, row)) for row in self.rows]
        widths = []
        for column in zip(head, *rows, strict=True):
            widths.append(max(map(cell_len, column)))
        lines = [click.style(self._pad_row(head, widths), dim=True)]
        for row in rows:
            lines.append(self._pad_row(row, widths))
        return lines

    def format_markdown(self) -> str:
        rules = []
        for column in range(len(self.head)):
            if self._holds_numbers(column):
                rules.append("---:")
            else:
                rules.append("---")
        rows = [list(map(escape_markdown, self.head)), rules]
        for row in self.rows:
            rows.append(list(map(self._format_markdown_cell, row)))
        return "\n".join(map(format_table_row, rows))

    def _holds_numbers(self, column: int) -> bool:
        return self.first_number_column is not None and column >= self.first_number_column

    def _pad_row(self, row: Sequence[str], widths: Sequence[int]) -> str:
        line = ""
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            if cell == self.highlight:
                cell = click.style(cell, fg="red")
            if self._holds_numbers(column):
                line += f"  {padding}{cell}"
            else:
                line += f"  {cell}{padding}"
        return line.rstrip()

    def _format_markdown_cell(self, cell: str) -> str:
        if cell == self.highlight:
            return f"**{cell}**"
        return escape_markdown(cell)


def render_text(coverage: Coverage, shown: list[Matrix]) -> str:
    """Return the matrices, and last the totals, where a terminal leaves them in sight."""
    lines = []
    for matrix in shown:
        lines.append(click.style(escape_line(matrix.path), bold=True))
        if matrix.rows:
            lines += _tabulate_matrix(matrix, _MAX_STEP_WIDTH).format_text()
        for sentence in _word_idle_devices(matrix):
            lines.append(escape_line(f"  {sentence}"))
        lines.append("")
    lines.append(click.style(_word_totals(coverage), bold=True))
    totals = _tabulate_totals(coverage)
    if totals.rows:
        lines += totals.format_text()
    return "\n".join(lines) + "\n"


def render_markdown(coverage: Coverage, shown: list[Matrix]) -> str:
    """Return the totals, the matrices, and the files that could not be read."""
    blocks = ["## Coverage", f"**{_word_totals(coverage)}**"]
    totals = _tabulate_totals(coverage)
    if totals.rows:
        blocks.append(totals.format_markdown())
    for matrix in shown:
        blocks.append(f"### {format_code(matrix.path)}: {matrix.subject}")
        if matrix.rows:
            blocks.append(_tabulate_matrix(matrix).format_markdown())
        idle = [f"- {escape_markdown(sentence)}" for sentence in _word_idle_devices(matrix)]
        if idle:
            blocks.append("\n".join(idle))
    if coverage.findings:
        items = []
        for found in sorted(coverage.findings):
            place = format_code(f"{found.path}:{found.line}")
            items.append(f"- {place}: {escape_markdown(found.message)}")
        blocks += ["### Not read", "\n".join(items)]
    return "\n\n".join(blocks) + "\n"


def render_json(coverage: Coverage, shown: list[Matrix]) -> str:
    """Return the totals, the matrices and the findings as one JSON document."""
    totals: dict[str, dict[str, object]] = {}
    for subject, devices in coverage.totals.items():
        totals[subject] = {}
        for device, counts in devices.items():
            totals[subject][device] = {state: counts[state] for state in STATES}
    return format_document(
        summary={
            "missing": coverage.missing,
            "collapsible": coverage.collapsible,
            "totals": totals,
        },
        matrices=list(map(_encode_matrix, shown)),
        findings=encode_findings(coverage.findings),
    )


def _encode_matrix(matrix: Matrix) -> dict[str, object]:
    return {
        "subject": matrix.subject,
        "path": matrix.path,
        "devices": matrix.devices,
        "not_run": matrix.idle,
        "rows": list(map(_encode_row, matrix.rows)),
    }


def _encode_row(row: MatrixRow) -> dict[str, object]:
    return {
        "kind": row.kind,
        "text": row.text,
        "path": row.path,
        "line": row.line,
        "cells": {device: cell._asdict() for device, cell in row.cells.items()},
        "collapsible": [keys._asdict() for keys in row.collapsible],
    }


def _word_totals(coverage: Coverage) -> str:
    """Return a sentence such as `3 trails, 2 edges: 4 missing, 1 could collapse.`"""
    totals: Counter[str] = Counter()
    for matrix in coverage.matrices:
        if matrix.subject == "steps":
            totals["trail"] += 1
        else:
            totals[matrix.subject.removesuffix("s")] += len(matrix.rows)
    counts = []
    for noun in ("trail", "edge", "waypoint"):
        if totals[noun]:
            counts.append(pluralize(totals[noun], noun))
    if not counts:
        return "Found no trail, edge or waypoint."

    state = "nothing is missing"
    if coverage.missing:
        state = f"{coverage.missing:,} missing"
    if coverage.collapsible:
        state += f", {coverage.collapsible:,} could collapse"
    return f"{', '.join(counts)}: {state}."


def _tabulate_totals(coverage: Coverage) -> _CoverageTable:
    rows = []
    for subject, devices in coverage.totals.items():
        for device, counts in devices.items():
            numbers = [f"{counts[state]:,}" for state in STATES]
            rows.append([subject, device, *numbers])
    return _CoverageTable(["", "device", *map(_word_state, STATES)], rows, first_number_column=2)


def _tabulate_matrix(matrix: Matrix, max_step_width: int | None = None) -> _CoverageTable:
    head = [matrix.subject, *matrix.devices]
    can_collapse = any(row.collapsible for row in matrix.rows)
    if can_collapse:
        head.append("could collapse")
    rows = []
    for row in matrix.rows:
        label = row.text
        if matrix.subject == "steps":
            label = _label_step(row, max_step_width)
        cells = [label, *map(_word_cell, row.cells.values())]
        if can_collapse:
            cells.append(_word_collapsible(row))
        rows.append(cells)
    return _CoverageTable(head, rows, highlight=_word_state("missing"))


def _label_step(row: MatrixRow, max_width: int | None) -> str:
    label = row.text
    if row.kind != "step":
        label = f"{row.kind}: {label}"
    if max_width is not None and len(label) > max_width:
        return label[: max_width - len("...")] + "..."
    return label


def _word_cell(cell: Cell) -> str:
    if cell.state == "inherited":
        return f"from {cell.key}"
    return _word_state(cell.state)


def _word_state(state: State) -> str:
    if state == "empty":
        return "[]"  # as the file spells it
    return state


def _word_idle_devices(matrix: Matrix) -> list[str]:
    sentences = []
    for device, reason in matrix.idle.items():
        sentences.append(f"Not run on {device}: {' '.join(reason.split())}")
    return sentences


def _word_collapsible(row: MatrixRow) -> str:
    phrases = []
    for keys, family in row.collapsible:
        phrases.append(f"{', '.join(keys)} into {family}")
    return "; ".join(phrases)
