"""Reads the files that are searched, and passes over those that cannot hold a reference."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import MAX_BYTES
from migrate.findings import Refusal
from migrate.model.reader import read_trail
from migrate.source import read_text

Planned = Callable[[str], str | None]

LARGEST = MAX_BYTES  # anything larger is data or a log, not a script
_HEAD = 8000  # as in git, a NUL among this many bytes makes a file binary
# Most files have no mention at all, which these tell without the cost of a review.
NEEDLES = (b"yaml", b"y*ml", b"ya?ml", b"trail.*")


class SearchedText(NamedTuple):
    text: str
    writable: bool = False


def read(
    root: Path, path: str, planned: Planned, needles: Iterable[bytes], searched: Container[str]
) -> SearchedText | None:
    """The text that a file has after the plan, unless it is binary or has none of `needles`."""
    if (text := planned(path)) is not None:
        return SearchedText(text, writable=True)
    full = os.path.join(root, path)
    linked = os.path.islink(full)
    if linked and Path(os.path.relpath(os.path.realpath(full), root)).as_posix() in searched:
        return None
    status = os.stat(full)
    if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST:
        return None
    with open(full, "rb") as file:
        head = file.read(_HEAD)
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return SearchedText((head + file.read()).decode("utf-16", "replace"))
        if b"\0" in head:
            return None
        data = head + file.read()
    if not any(needle in data for needle in needles):
        return None
    try:
        return SearchedText(data.decode(), writable=not linked)
    except UnicodeDecodeError:
        return SearchedText(data.decode("latin-1"))


def is_recorded(root: Path, path: str, planned: Planned = lambda path: None) -> bool:
    """Whether some device replays a call from a unified trail. If it is unreadable, one may."""
    try:
        content = read(root, path, planned, [b""], ())
        trail = read_trail(read_text(path, content.text if content else ""))
    except (OSError, Refusal):
        return True
    if trail.format != "unified":
        return True
    for step in trail.steps:
        if any(recording.calls for recording in step.recordings.values()):
            return True
    return False
