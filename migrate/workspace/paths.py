"""Spell paths so that they can be compared as text.

macOS and Windows open a file under any letter case, and macOS under either form of an accent.
Globs, git and the reference search compare text, so they need the spelling that is stored.
"""

from __future__ import annotations

import os
import unicodedata
from pathlib import Path


def make_relative(location: str, root: Path) -> str:
    """Return the POSIX path of a location below `root`. `Path.relative_to` is many times slower."""
    return location[len(str(root)) :].lstrip(os.sep).replace(os.sep, "/")


def path_from(root: Path, place: Path | str) -> str:
    """Return the POSIX path from `root` to any place. It may start with `..`."""
    return Path(os.path.relpath(place, root)).as_posix()


def to_nfc(name: str) -> str:
    """Return the name with composed accents, as git spells what macOS keeps decomposed."""
    return unicodedata.normalize("NFC", name)


def find_working_directory() -> Path:
    """Return the working directory as it is stored, whichever way the user typed it."""
    return Speller().spell(Path.cwd())


class Speller:
    """Spells paths as they are stored. It lists each directory once, so it serves one batch."""

    def __init__(self) -> None:
        self._listings: dict[Path, frozenset[str]] = {}

    def spell(self, place: Path) -> Path:
        """Return an absolute path as it is stored. A part that does not exist stays as it is."""
        spelled = Path(place.anchor)
        for name in place.parts[1:]:
            spelled /= self._find_stored_name(spelled, name)
        return spelled

    def _find_stored_name(self, directory: Path, name: str) -> str:
        names = self._list(directory)
        if name in names or not os.path.lexists(directory / name):
            return name
        for stored in sorted(names):
            if to_nfc(stored).casefold() == to_nfc(name).casefold():
                return stored
        return name

    def _list(self, directory: Path) -> frozenset[str]:
        if directory not in self._listings:
            try:
                self._listings[directory] = frozenset(os.listdir(directory))
            except OSError:
                self._listings[directory] = frozenset()
        return self._listings[directory]
