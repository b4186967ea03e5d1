"""`split` turns a trail named for its test into a directory, which no other trail may share."""

from __future__ import annotations

import os
import posixpath
from pathlib import Path

from migrate.conversion import kind_of
from migrate.findings import finding
from migrate.workspace.changes import Unit
from migrate.workspace.draft import refused


def in_free_directory(unit: Unit, root: Path) -> Unit:
    """The unit, refused if its files would join, and so hide, those of another test."""
    directory, source = posixpath.dirname(unit.path), unit.sources[0]
    if not unit.changes or directory == posixpath.dirname(source) or _is_free(root / directory):
        return unit
    message = (
        f"The trail has several classifiers, so its files belong in {directory}/, "
        "which is taken. Rename the trail, or move that away."
    )
    return refused(unit, finding("io-error", source, 1, message))


def _is_free(place: Path) -> bool:
    try:
        return not place.is_symlink() and "trails" not in map(kind_of, os.listdir(place))
    except OSError as error:
        return isinstance(error, FileNotFoundError)
