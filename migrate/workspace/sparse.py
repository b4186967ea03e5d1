"""Which files of a revision a sparse checkout leaves off the disk."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path

from migrate.workspace import git
from migrate.workspace.revision import Entry


def not_checked_out(root: Path, entries: Iterable[Entry]) -> dict[Entry, bool]:
    """The entries that are not on the disk, each with whether it has changed or gone since."""
    tracked = git.index(root)
    if not any(file.is_sparse for file in tracked.values()):
        return {}
    shown = {up for path, file in tracked.items() if not file.is_sparse for up in _above(path)}
    hidden = {up for path, file in tracked.items() if file.is_sparse for up in _above(path)}
    absent = {}
    for entry in entries:
        if file := tracked.get(entry.path):
            if file.is_sparse:
                absent[entry] = file.blob != entry.blob
            continue
        # Git no longer has the file. What took its place is in the nearest directory that it has.
        nearest = next((up for up in _above(entry.path) if up in shown or up in hidden), None)
        if nearest and nearest not in shown and not os.path.lexists(root / nearest):
            absent[entry] = True
    return absent


def _above(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path
