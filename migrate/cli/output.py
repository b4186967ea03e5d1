"""Printing a command's outcome, and the exit code that goes with it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TextIO

import click

from migrate import report
from migrate.cli import BROKEN, FAILED
from migrate.findings import Finding
from migrate.report.outcome import Outcome

_NOT_REPEATED = {"paths", "dry_run", "diff", "check", "out", "format", "verbose"}


def exit_code(findings: Iterable[Finding], *, strict: bool) -> int:
    """The exit status for these findings.

    It is 2 for a failure of I/O, and 1 for an error or, when strict, a warning that is not
    accepted.
    """
    failing = [f for f in findings if f.severity == "error" or (strict and not f.accepted)]
    if any(found.code == "io-error" for found in failing):
        return BROKEN
    return FAILED if failing else 0


def wants_color(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def typed_flags() -> list[str]:
    """The arguments of the running command, without PATHs and those that choose mode or format."""
    context = click.get_current_context()
    flags: list[str] = []
    for option in context.command.params:
        value = context.params.get(option.name or "")
        if option.name in _NOT_REPEATED or value is None:
            continue
        if isinstance(value, bool):
            flags += option.opts[-1:] if value else option.secondary_opts
        else:
            for item in value if isinstance(value, tuple) else (value,):
                flags += [option.opts[-1], str(item)]
    return flags


def finish(outcome: Outcome, format: str | None, *, verbose: bool) -> None:
    """Print the report and exit. Under `--diff` stdout is the patch's, so it goes to stderr."""
    stream = sys.stderr if outcome.mode == "diff" else sys.stdout
    text = report.render(
        outcome, format or report.default_format(), verbose=verbose, color=wants_color(stream)
    )
    click.echo(text, stream, nl=not text.endswith("\n"), color=True)
    click.get_current_context().exit(outcome.exit_code)
