"""What `show`, `coverage` and `graph` share: one device, and an answer on stdout."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click

from migrate.analysis.devices import doubt_about
from migrate.cli import FAILED
from migrate.cli.output import exit_code, wants_color
from migrate.findings import Finding
from migrate.report.escape import terminal_line
from migrate.settings.load import Settings, UsageError


def one_device(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    """A callback for `--device` that refuses all but a single classifier."""
    if value is not None and (value.split() != [value] or "," in value):
        raise click.BadParameter("give one classifier, such as ios-ipad.")
    return value


def require_known(device: str, settings: Settings, found: Callable[[], Iterable[str]]) -> None:
    """Raise UsageError if the device seems not to exist.

    A misspelt device runs nothing, and so would seem to miss nothing.
    """
    if doubt := doubt_about(device, settings.lineage, settings.classifier, settings.devices, found):
        raise UsageError(doubt)


def answer(text: str, root: Path, unread: Sequence[Finding], *, failed: bool = False) -> None:
    """Print and exit. What could not be read goes to stderr, so stdout can be piped."""
    click.echo(text, nl=False, color=wants_color(sys.stdout))
    for found in sorted(unread):
        place = f"{os.path.relpath(root / found.path)}:{found.line}"
        click.echo(terminal_line(f"{place}: {found.code}: {found.message}"), err=True)
    click.get_current_context().exit(exit_code(unread, strict=False) or (FAILED if failed else 0))
