"""What `show` prints: one file as one device sees it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import click

from migrate.analysis.bundle import StepHeading
from migrate.analysis.view import Behaviour, Value, View
from migrate.findings import Finding
from migrate.report.escape import escape_controls, escape_line
from migrate.report.json import encode_findings, format_document

# What it means for a device that this key won.
_KEY_MEANINGS = {"own": "its own", "inherited": "inherited", "empty": "deliberately nothing"}


def render_text(view: View, device: str, chain: Sequence[str]) -> str:
    """Return the file's values, and then what the device runs, each with the key that won."""
    title = f"{view.path} ({view.format} {view.kind}) on {device}"
    opening = [
        click.style(escape_line(title), bold=True),
        escape_line(f"Chain: {', '.join(chain)}"),
    ]
    if not view.offered:
        warning = f"This {view.kind} is not written for this device."
        opening.append(click.style(warning, fg="yellow"))
    blocks = [opening]

    values = []
    for name, value in view.values.items():
        values += _format_value(name, value)
    if values:
        blocks.append(values)
    for number, (step, run) in enumerate(view.steps, 1):
        blocks.append(_format_step(number, step, run))
    if view.body:
        blocks.append(_format_run(view.body, "", if_missing="no body for this device"))
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def render_json(
    view: View | None, device: str, chain: Sequence[str], findings: Iterable[Finding]
) -> str:
    """Return the view as one JSON document.

    Without a view, `path` is null: the device runs no file that can be read.
    """
    parts: dict[str, object] = {"path": None}
    if view:
        parts = _encode_view(view)
    return format_document(device=device, chain=chain, **parts, findings=encode_findings(findings))


def _format_value(name: str, value: Value) -> list[str]:
    key = ""
    if value.key:
        key = "  " + _format_note(f"<- {value.key}", "cyan")
    if value.text:
        return [f"{name}:{key}", *_indent(value.text, "  ")]
    words = []
    if isinstance(value.data, str):
        words = value.data.split()
    return [f"{name}: {escape_line(' '.join(words))}{key}"]


def _format_step(number: int, step: StepHeading, run: Behaviour) -> list[str]:
    label = f"{number}. "
    heading = f"{label}{step.kind}: {step.text}"
    if step.budget:
        heading += f" (maxRetries: {step.budget})"
    calls = _format_run(run, " " * len(label), if_missing="no recording: the LLM runs it")
    return [escape_line(heading), *calls]


def _format_run(run: Behaviour, margin: str, *, if_missing: str) -> list[str]:
    """Return a note on where the device's calls come from, and then the calls."""
    cell = run.cell
    if cell.key:
        note = _format_note(f"<- {cell.key} ({_KEY_MEANINGS[cell.state]})", "cyan")
    elif cell.state == "missing":
        note = _format_note(if_missing, "yellow")
    else:
        note = _format_note("recordable: false, so the LLM runs it", "cyan")
    lines = [margin + note]
    if run.tools and run.tools.text:
        lines += _indent(run.tools.text, margin)
    return lines


def _format_note(text: str, color: str) -> str:
    return click.style(escape_line(text), fg=color)


def _indent(text: str, margin: str) -> list[str]:
    lines = []
    for line in escape_controls(text).rstrip().split("\n"):
        if line:
            line = margin + line
        lines.append(line)
    return lines


def _encode_view(view: View) -> dict[str, object]:
    fields = {}
    for name, value in view.values.items():
        fields[name] = {"value": value.data, "key": value.key}
    parts: dict[str, object] = {
        "path": view.path,
        "kind": view.kind,
        "format": view.format,
        "offered": view.offered,
        "fields": fields,
    }
    if view.kind == "trail":
        parts["steps"] = [_encode_step(step, run) for step, run in view.steps]
    elif view.body:
        parts.update(_encode_run(view.body))
    return parts


def _encode_step(step: StepHeading, run: Behaviour) -> dict[str, object]:
    return {
        "kind": step.kind,
        "text": step.text,
        "line": step.line,
        "maxRetries": step.budget or None,
        **_encode_run(run),
    }


def _encode_run(run: Behaviour) -> dict[str, object]:
    tools = run.tools.data if run.tools else None
    return {"state": run.cell.state, "key": run.cell.key, "tools": tools}
