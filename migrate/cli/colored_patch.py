"""Printing a patch: byte for byte into a pipe, readable and harmless on a terminal."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

import click

from migrate.cli.output import wants_color
from migrate.report.escape import terminal_line, terminal_text

_COLORS = {"+": "green", "-": "red", "@": "cyan"}


def write_patch(patches: Iterable[bytes], stream: TextIO, root: Path | None = None) -> None:
    """Print the patch. If its paths start at another `root` than here, say so on stderr."""
    on_terminal, color, is_empty = stream.isatty(), wants_color(stream), True
    for patch in filter(None, patches):
        is_empty = False
        if on_terminal:
            text = terminal_text(patch.decode(errors="surrogateescape").replace("\r\n", "\n"))
            stream.writelines(_colored(text) if color else [text])
        else:
            stream.buffer.write(patch)
    stream.flush()
    if root and not is_empty and not os.path.samefile(root, os.curdir):
        command = shlex.join(["git", "-C", str(root), "apply"])
        note = (
            f"The patch's paths start at {root}. Apply it there, since git passes over what "
            f"lies outside its working directory: {command} < PATCH"
        )
        click.echo(terminal_line(note), err=True)


def _colored(patch: str) -> Iterator[str]:
    in_header = False
    for line in patch.split("\n")[:-1]:
        in_header = line.startswith("diff ") or (in_header and not line.startswith("@@"))
        if in_header:
            line = click.style(line, bold=True)
        elif color := _COLORS.get(line[:1]):
            line = click.style(line, fg=color)
        yield line + "\n"
