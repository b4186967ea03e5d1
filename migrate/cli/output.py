"""Print a command's report or patch, and choose the exit code that goes with it."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import click

from migrate import report
from migrate.cli import BROKEN, FAILED
from migrate.findings import Finding
from migrate.report.escape import escape_controls, escape_line
from migrate.report.outcome import Outcome
from migrate.report.privacy import PUBLISHED_FORMATS, withhold_private_text

_PATCH_COLORS = {"+": "green", "-": "red", "@": "cyan"}


def choose_exit_code(findings: Iterable[Finding], *, strict: bool) -> int:
    """Return the exit code for these findings.

    It is 2 for a failure of I/O, and 1 for an error or, when strict, a warning that is not
    accepted.
    """
    code = 0
    for found in findings:
        fails = found.severity == "error" or (strict and not found.accepted)
        if fails and found.code == "io-error":
            return BROKEN
        if fails:
            code = FAILED
    return code


def wants_color(stream: TextIO) -> bool:
    """Return whether the stream is a terminal that shows colour, to a user who allows it."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def report_and_exit(outcome: Outcome, format: str | None, *, verbose: bool) -> None:
    """Print the report and exit. Under `--diff` stdout is the patch's, so it goes to stderr."""
    stream = sys.stderr if outcome.mode == "diff" else sys.stdout
    format = format or report.choose_default_format()
    if format in PUBLISHED_FORMATS:
        outcome = withhold_private_text(outcome)
    for part in report.render_parts(outcome, format, verbose=verbose, color=wants_color(stream)):
        click.echo(part, stream, nl=False, color=True)
    click.get_current_context().exit(outcome.exit_code)


def print_patch(patches: Iterable[bytes], root: Path | None) -> None:
    """Print the patch: byte for byte into a pipe, and readable and harmless on a terminal.

    If its paths start at a `root` other than the working directory, say so on stderr.
    """
    is_terminal = sys.stdout.isatty()
    is_empty = True
    for patch in filter(None, patches):
        is_empty = False
        if not is_terminal:
            sys.stdout.buffer.write(patch)
            continue
        text = escape_controls(patch.decode(errors="surrogateescape").replace("\r\n", "\n"))
        if wants_color(sys.stdout):
            text = _color_patch(text)
        sys.stdout.write(text)
    sys.stdout.flush()

    if root and not is_empty and not os.path.samefile(root, os.curdir):
        command = shlex.join(["git", "-C", str(root), "apply"])
        note = (
            f"The patch's paths start at {root}. Apply it there, since git passes over what "
            f"lies outside its working directory: {command} < PATCH"
        )
        click.echo(escape_line(note), err=True)


def _color_patch(patch: str) -> str:
    lines = []
    in_header = False
    for line in patch.split("\n")[:-1]:
        if line.startswith("diff "):
            in_header = True
        elif line.startswith("@@"):
            in_header = False
        if in_header:
            line = click.style(line, bold=True)
        elif line[:1] in _PATCH_COLORS:
            line = click.style(line, fg=_PATCH_COLORS[line[0]])
        lines.append(line + "\n")
    return "".join(lines)
