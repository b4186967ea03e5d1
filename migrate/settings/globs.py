"""The globs of flags and settings, which are written like `.gitignore` lines."""

from __future__ import annotations

import os
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path, PurePath

EVERYWHERE = "**"

# A backslash escapes only these. Anywhere else it is the separator that Windows users type.
_ESCAPE_OR_SEPARATOR = re.compile(r"(\\[][!# \\])|\\")
_AS_LITERAL = str.maketrans({"*": "[*]", "?": "[?]", "[": r"\[", "\\": r"\\"})
_ABSOLUTE = re.compile(r"!?(/|[A-Za-z]:/)")


class Globs:
    """Matches files under `root`. A glob that names a directory matches all that is in it.

    A glob with a directory in it may start at `root`, at any of `bases`, or at `/`: people
    copy such paths from a report, from their shell, or from the tree that they convert.
    """

    def __init__(self, globs: Sequence[str], root: PurePath, bases: Sequence[PurePath]) -> None:
        self._prefix = root.as_posix().rstrip("/") + "/"
        self._spec = None
        if not globs:
            return
        from pathspec import GitIgnoreSpec

        lines = []
        for glob in map(_use_slashes, globs):
            starts = [root]
            if _has_directory(glob):
                starts += bases
            for start in dict.fromkeys(starts):
                lines.append(anchor_glob(glob, start))
            if _ABSOLUTE.match(glob):
                lines.append(glob)
        self._spec = GitIgnoreSpec.from_lines(map(_compose_accents, lines))

    def __call__(self, path: str) -> bool:
        """Return whether a glob matches the path, which is relative to the root."""
        if self._spec is None:
            return False
        location = _compose_accents(self._prefix + path)
        if path.startswith("../"):
            location = posixpath.normpath(location)
        if self._spec.match_file(location):
            return True
        # A run that was killed may have made the settings follow a pack that has yet to move.
        return "/packs/" in location and self._spec.match_file(_move_to_trailmap(location))


def anchor_glob(glob: str, base: PurePath) -> str:
    """Return the glob as a `.gitignore` in `base` means it, spelled from the file system's root.

    In `/repo`, `trails/old` becomes `/repo/trails/old`, and `old` becomes `/repo/**/old`.
    """
    pattern = _use_slashes(glob).removeprefix("!")
    relative = pattern.lstrip("/")
    if not _has_directory(pattern):
        relative = "**/" + relative
    directory = base.as_posix().strip("/").translate(_AS_LITERAL)
    absolute = posixpath.normpath("/" + f"{directory}/{relative}".lstrip("/"))
    if pattern.endswith("/"):
        absolute += "/"  # it matches only directories, and `normpath` dropped that
    if glob.startswith("!"):
        return "!" + absolute
    return absolute


def spell_glob(location: Path, settings_file: Path) -> str:
    """Return the glob for one file or directory, as the settings file must spell it."""
    path = Path(os.path.relpath(location, settings_file.parent)).as_posix()
    if path == ".":
        return EVERYWHERE
    # A backslash would be a separator on Windows, so `?` stands for what needs escaping.
    path = re.sub(r"[\[*\\]", "?", path)
    # A bare name would match at any depth, and a leading `!` or `#` would be syntax.
    if "/" not in path or path.startswith(("!", "#")):
        return f"/{path}"
    return path


def _move_to_trailmap(location: str) -> str:
    """Return where a file of a pack is once that has become a trailmap."""
    home, _, below = location.rpartition("/packs/")
    return f"{home}/trailmaps/" + re.sub(r"\A([^/]+)/pack\.yaml\Z", r"\1/trailmap.yaml", below)


def _use_slashes(glob: str) -> str:
    return _ESCAPE_OR_SEPARATOR.sub(lambda found: found[1] or "/", glob)


def _compose_accents(text: str) -> str:
    """Return the text in NFC, so that an accent matches also as macOS may store it: in two."""
    return unicodedata.normalize("NFC", text)


def _has_directory(glob: str) -> bool:
    return "/" in glob.rstrip("/")
