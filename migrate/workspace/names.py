"""The spelling that a path has in its directories.

macOS and Windows open a file under any letter case, and macOS under either form of an accent.
Globs, git and the reference search compare text, so they need the one that is stored.
"""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path

from migrate.workspace.git import composed


class Speller:
    """Spells paths as they are stored.

    It lists each directory once, so it serves one batch of paths.
    """

    def __init__(self) -> None:
        self._names = cache(_names)

    def __call__(self, place: Path) -> Path:
        """An absolute path as it is stored. A part that does not exist stays as it is."""
        spelled = Path(place.anchor)
        for name in place.parts[1:]:
            names = self._names(spelled)
            if name not in names and os.path.lexists(spelled / name):
                name = next((own for own in sorted(names) if _folded(own) == _folded(name)), name)
            spelled /= name
        return spelled


def working_directory() -> Path:
    return Speller()(Path.cwd())


def _names(directory: Path) -> frozenset[str]:
    try:
        return frozenset(os.listdir(directory))
    except OSError:
        return frozenset()


def _folded(name: str) -> str:
    return composed(name).casefold()
