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
from migrate.phrasing import pluralize
from migrate.pipeline.review import Decision
from migrate.report.escape import escape_controls, escape_line

_MAX_PLACES = 5
_MAX_LINES = 16  # of one step's calls, so that the question fits on a screen
_MAX_WIDTH = 160


def format_context(decision: Decision, questions_left: int) -> str:
    """Return where the question arises, and what it is about. The count includes this one."""
    findings = decision.findings
    first = findings[0]
    place_count = sum(1 + len(found.also_at) for found in findings)
    places = pluralize(place_count, "place")
    heading = f"{first.code} in {places} ({pluralize(questions_left, 'question')} left)"
    lines = [click.style(heading, bold=True)]
    if decision.lines:
        for found, line in zip(findings, decision.lines, strict=True):
            lines.append(escape_line(f"  {found.path}:{found.line}: {line[:_MAX_WIDTH]}"))
            lines.append(escape_line(f"    {found.message}"))
        return "\n".join([*lines, ""])

    for found in findings[:_MAX_PLACES]:
        lines.append(escape_line(f"  {found.path}:{found.line}"))
    if len(findings) > _MAX_PLACES:
        lines.append(f"  and {len(findings) - _MAX_PLACES:,} more")

    question = first.question
    if question and len(question.subjects) == 2 and len(question.details) == 2:
        about = _format_side_by_side(question)
    else:
        about = first.message
    return "\n".join([*lines, "", escape_controls(about).rstrip(), ""])


def format_prompt(decision: Decision, alike: int) -> str:
    """Return the question, and a line with its answers such as `[y]es, [n]o, [s]kip, [q]uit: `.

    `alike` counts the other questions that could get the same answer.
    """
    lines = [escape_line(decision.prompt)]
    if alike:
        example = next(iter(decision.choices), "android")
        lines.append(
            f"To answer the same for all {alike + 1:,} such questions, add `all`: {example} all"
        )
    answers = []
    if decision.text_hint:
        answers.append(decision.text_hint)
    for word in (*decision.choices, "skip", "quit"):
        answers.append(f"[{word[0]}]{word[1:]}")
    lines.append(f"{', '.join(answers)}: ")
    return "\n".join(lines)


def _format_side_by_side(question: Question) -> str:
    """Return a table of two steps, each with its device, its text and its calls."""
    table = Table(box=box.SQUARE, expand=True, show_lines=True)
    texts = []
    calls = []
    for text, detail in zip(question.subjects, question.details, strict=True):
        device, *lines = escape_controls(detail).rstrip().split("\n")
        if len(lines) > _MAX_LINES:
            lines = [*lines[:_MAX_LINES], "..."]
        table.add_column(Text(device), ratio=1, overflow="fold")
        texts.append(Text(escape_controls(text)))
        calls.append(Text("\n".join(lines)))
    table.add_row(*texts)
    table.add_row(*calls)

    page = io.StringIO()
    width = min(shutil.get_terminal_size(fallback=(100, 0)).columns, _MAX_WIDTH)
    Console(file=page, width=width, color_system=None).print(table)
    return page.getvalue()
