"""What `review` shows before it asks."""

from __future__ import annotations

import io
import shutil

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from migrate.findings import Question
from migrate.pipeline.review import Decision
from migrate.report.escape import terminal_line, terminal_text
from migrate.report.summary import count

_PLACES = 5
_LINES = 16  # of one step's calls, so that the question fits on a screen


def shown(decision: Decision, left: int) -> str:
    """Where the question arises, and what it is about. `left` counts this one."""
    first, findings = decision.findings[0], decision.findings
    heading = f"{first.code} in {count(len(findings), 'place')} ({count(left, 'question')} left)"
    lines = [click.style(heading, bold=True)]
    lines += (terminal_line(f"  {found.path}:{found.line}") for found in findings[:_PLACES])
    lines += [f"  and {len(findings) - _PLACES:,} more"] * (len(findings) > _PLACES)
    is_pair = first.question and len(first.question.details) == len(first.question.subjects) == 2
    about = _side_by_side(first.question) if first.question and is_pair else first.message
    return "\n".join([*lines, "", terminal_text(about).rstrip(), ""])


def asked(decision: Decision) -> str:
    answers = [decision.typed] * bool(decision.typed)
    answers += (f"[{word[0]}]{word[1:]}" for word in (*decision.choices, "skip", "quit"))
    return f"{terminal_line(decision.prompt)}\n{', '.join(answers)}: "


def _side_by_side(question: Question) -> str:
    table = Table(box=box.SQUARE, expand=True, show_lines=True)
    calls = []
    for detail in question.details:
        device, *lines = terminal_text(detail).rstrip().split("\n")
        table.add_column(Text(device), ratio=1, overflow="fold")
        calls.append(Text("\n".join(lines[:_LINES] + ["..."] * (len(lines) > _LINES))))
    table.add_row(*(Text(terminal_text(text)) for text in question.subjects))
    table.add_row(*calls)
    page = io.StringIO()
    width = min(shutil.get_terminal_size((100, 0)).columns, 160)
    Console(file=page, width=width, color_system=None).print(table)
    return page.getvalue()
