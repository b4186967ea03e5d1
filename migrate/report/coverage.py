"""What `coverage` prints: the matrices and the roll-up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import click

from migrate.analysis.coverage import Coverage, Matrix, MatrixRow
from migrate.analysis.state import STATES, Cell, State
from migrate.findings import Finding
from migrate.report.escape import markdown_code, markdown_text, terminal_line
from migrate.report.json import document, listed
from migrate.report.summary import count
from migrate.report.table import Table

_WORDS: dict[State, str] = {**{state: state for state in STATES}, "empty": "[]"}
_STEP_WIDTH = 60


def as_text(coverage: Coverage, shown: list[Matrix]) -> str:
    """The matrices and their roll-up as text.

    The roll-up comes last, where a terminal leaves it in sight.
    """
    blocks = [
        [
            click.style(terminal_line(matrix.path), bold=True),
            *(_matrix(matrix, _STEP_WIDTH).as_text() if matrix.rows else ()),
            *(terminal_line(f"  {line}") for line in _idle(matrix)),
        ]
        for matrix in shown
    ]
    roll_up = _roll_up(coverage)
    verdict = click.style(_verdict(coverage), bold=True)
    blocks.append([verdict, *(roll_up.as_text() if roll_up.rows else ())])
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def as_markdown(coverage: Coverage, shown: list[Matrix]) -> str:
    roll_up = _roll_up(coverage)
    blocks = ["## Coverage", f"**{_verdict(coverage)}**"]
    blocks += ["\n".join(roll_up.as_markdown())] if roll_up.rows else ()
    for matrix in shown:
        blocks.append(f"### {markdown_code(matrix.path)}: {matrix.subject}")
        blocks += ["\n".join(_matrix(matrix).as_markdown())] if matrix.rows else ()
        blocks.append("\n".join(f"- {markdown_text(line)}" for line in _idle(matrix)))
    if coverage.findings:
        blocks += ["### Not read", "\n".join(map(_unread, sorted(coverage.findings)))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_json(coverage: Coverage, shown: list[Matrix]) -> str:
    totals = {
        subject: {device: {state: n[state] for state in STATES} for device, n in devices.items()}
        for subject, devices in coverage.totals.items()
    }
    summary = {"missing": coverage.missing, "collapsible": coverage.collapsible, "totals": totals}
    matrices = [
        {
            "subject": matrix.subject,
            "path": matrix.path,
            "devices": matrix.devices,
            "not_run": matrix.idle,
            "rows": [_row_json(row) for row in matrix.rows],
        }
        for matrix in shown
    ]
    return document(summary=summary, matrices=matrices, findings=listed(coverage.findings))


def _row_json(row: MatrixRow) -> dict[str, object]:
    return {
        "kind": row.kind,
        "text": row.text,
        "path": row.path,
        "line": row.line,
        "cells": {device: cell._asdict() for device, cell in row.cells.items()},
        "collapsible": [keys._asdict() for keys in row.collapsible],
    }


def _verdict(coverage: Coverage) -> str:
    rows: Counter[str] = Counter()
    for matrix in coverage.matrices:
        rows[matrix.subject] += 1 if matrix.subject == "steps" else len(matrix.rows)
    nouns = {"steps": "trail", "edges": "edge", "waypoints": "waypoint"}
    counts = ", ".join(count(rows[key], noun) for key, noun in nouns.items() if rows[key])
    if not counts:
        return "Found no trail, edge or waypoint."
    missing = f"{coverage.missing:,} missing" if coverage.missing else "nothing is missing"
    collapsible = f", {coverage.collapsible:,} could collapse" if coverage.collapsible else ""
    return f"{counts}: {missing}{collapsible}."


def _roll_up(coverage: Coverage) -> Table:
    rows = [
        [subject, device, *(f"{counts[state]:,}" for state in STATES)]
        for subject, devices in coverage.totals.items()
        for device, counts in devices.items()
    ]
    return Table(["", "device", *_WORDS.values()], rows, numbers_from=2)


def _matrix(matrix: Matrix, width: int | None = None) -> Table:
    rows = [[_label(row, matrix, width), *map(_word, row.cells.values())] for row in matrix.rows]
    head = [matrix.subject, *matrix.devices]
    if any(row.collapsible for row in matrix.rows):
        head.append("could collapse")
        rows = [[*cells, _collapsible(row)] for cells, row in zip(rows, matrix.rows, strict=True)]
    return Table(head, rows, alarm=_WORDS["missing"])


def _label(row: MatrixRow, matrix: Matrix, width: int | None) -> str:
    if matrix.subject != "steps":
        return row.text
    label = row.text if row.kind == "step" else f"{row.kind}: {row.text}"
    return f"{label[: width - 3]}..." if width and len(label) > width else label


def _word(cell: Cell) -> str:
    return f"from {cell.key}" if cell.state == "inherited" else _WORDS[cell.state]


def _idle(matrix: Matrix) -> Iterator[str]:
    for device, reason in matrix.idle.items():
        yield f"Not run on {device}: {' '.join(reason.split())}"


def _collapsible(row: MatrixRow) -> str:
    return "; ".join(f"{', '.join(keys)} into {family}" for keys, family in row.collapsible)


def _unread(found: Finding) -> str:
    return f"- {markdown_code(f'{found.path}:{found.line}')}: {markdown_text(found.message)}"
