"""Printing a patch: byte for byte into a pipe, readable and harmless on a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TextIO

import click

from migrate.cli.output import wants_color
from migrate.report.escape import terminal_text

_COLORS = {"+": "green", "-": "red", "@": "cyan"}


def write_patch(patches: Iterable[bytes], stream: TextIO) -> None:
    on_terminal, color = stream.isatty(), wants_color(stream)
    for patch in patches:
        if on_terminal:
            text = terminal_text(patch.decode(errors="surrogateescape").replace("\r\n", "\n"))
            stream.writelines(_colored(text) if color else [text])
        else:
            stream.buffer.write(patch)
    stream.flush()


def _colored(patch: str) -> Iterator[str]:
    in_header = False
    for line in patch.split("\n")[:-1]:
        in_header = line.startswith("diff ") or (in_header and not line.startswith("@@"))
        if in_header:
            line = click.style(line, bold=True)
        elif color := _COLORS.get(line[:1]):
            line = click.style(line, fg=color)
        yield line + "\n"
