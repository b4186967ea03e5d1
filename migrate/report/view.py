"""What `show` prints: one file as one device sees it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import click

from migrate.analysis.state import Cell
from migrate.analysis.trail import TrailStep
from migrate.analysis.view import Behaviour, Value, View
from migrate.findings import Finding
from migrate.report.escape import terminal_line, terminal_text
from migrate.report.json import document, listed

_WITHOUT_KEY = {
    "missing": "no recording: the LLM runs it",
    "unrecordable": "recordable: false, so the LLM runs it",
}
_WITH_KEY = {"own": "its own", "inherited": "inherited", "empty": "deliberately nothing"}
_EDGE_WITHOUT_KEY = {**_WITHOUT_KEY, "missing": "no body for this device"}


def as_text(view: View, device: str, chain: Sequence[str]) -> str:
    title = f"{view.path} ({view.format} {view.kind}) on {device}"
    opening = [
        click.style(terminal_line(title), bold=True),
        terminal_line(f"Chain: {', '.join(chain)}"),
    ]
    if not view.offered:
        opening.append(click.style(f"This {view.kind} is not written for this device.", "yellow"))
    blocks = [
        opening,
        [line for name, value in view.values.items() for line in _value(name, value)],
        *(_step(number, step, run) for number, (step, run) in enumerate(view.steps, 1)),
        _run(view.body, _EDGE_WITHOUT_KEY, "") if view.body else (),
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks))) + "\n"


def as_json(
    view: View | None, device: str, chain: Sequence[str], findings: Iterable[Finding]
) -> str:
    """What `show` prints as JSON.

    Without a view, `path` is null: the device runs no file that can be read.
    """
    parts: dict[str, object] = {"path": None}
    if view:
        parts = {
            "path": view.path,
            "kind": view.kind,
            "format": view.format,
            "offered": view.offered,
            "fields": {name: {"value": v.data, "key": v.key} for name, v in view.values.items()},
        }
        if view.kind == "trail":
            parts["steps"] = [_step_json(step, run) for step, run in view.steps]
        elif view.body:
            parts |= _run_json(view.body)
    return document(device=device, chain=chain, **parts, findings=listed(findings))


def _value(name: str, value: Value) -> Iterator[str]:
    key = f"  {_note(f'<- {value.key}')}" if value.key else ""
    if value.text:
        yield f"{name}:{key}"
        yield from _indented(value.text, "  ")
    else:
        text = value.data if isinstance(value.data, str) else ""
        yield f"{name}: {terminal_line(' '.join(text.split()))}{key}"


def _step(number: int, step: TrailStep, run: Behaviour) -> Iterator[str]:
    label = f"{number}. "
    budget = f" (maxRetries: {step.budget})" if step.budget else ""
    yield label + terminal_line(f"{step.kind}: {step.text}{budget}")
    yield from _run(run, _WITHOUT_KEY, " " * len(label))


def _run(run: Behaviour, without_key: dict[str, str], margin: str) -> Iterator[str]:
    yield margin + _note(_explained(run.cell, without_key), warn=run.cell.state == "missing")
    if run.tools and run.tools.text:
        yield from _indented(run.tools.text, margin)


def _explained(cell: Cell, without_key: dict[str, str]) -> str:
    return f"<- {cell.key} ({_WITH_KEY[cell.state]})" if cell.key else without_key[cell.state]


def _note(text: str, *, warn: bool = False) -> str:
    return click.style(terminal_line(text), fg="yellow" if warn else "cyan")


def _indented(text: str, margin: str) -> Iterator[str]:
    return (line and margin + line for line in terminal_text(text).rstrip().split("\n"))


def _step_json(step: TrailStep, run: Behaviour) -> dict[str, object]:
    place = {"kind": step.kind, "text": step.text, "line": step.line}
    return {**place, "maxRetries": step.budget or None, **_run_json(run)}


def _run_json(run: Behaviour) -> dict[str, object]:
    tools = run.tools.data if run.tools else None
    return {"state": run.cell.state, "key": run.cell.key, "tools": tools}
