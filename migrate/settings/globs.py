"""The globs of flags and settings, which are written like `.gitignore` lines."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePath

# A backslash escapes only these. Anywhere else it is the separator that Windows users type.
_BACKSLASH = re.compile(r"(\\[][!# \\])|\\")
_LITERAL = str.maketrans({"*": "[*]", "?": "[?]", "[": r"\[", "\\": r"\\"})
_ABSOLUTE = re.compile(r"!?(/|[A-Za-z]:/)")


def anchored(glob: str, base: PurePath) -> str:
    """The glob as it reads in a `.gitignore` in `base`, spelled from the file system's root."""
    body = _with_slashes(glob).removeprefix("!")
    depth = "" if _has_directory(body) else "**/"
    literal = base.as_posix().strip("/").translate(_LITERAL)
    whole = posixpath.normpath("/" + f"{literal}/{depth}{body.lstrip('/')}".lstrip("/"))
    return "!" * glob.startswith("!") + whole + "/" * body.endswith("/")


class Globs:
    """Matches files under `root`. A glob that names a directory matches all that is in it.

    A glob with a directory in it may start at `root`, at any of `bases`, or at `/`: people
    copy such paths from a report, from their shell, or from the tree that they convert.
    """

    def __init__(self, globs: Sequence[str], root: PurePath, bases: Sequence[PurePath]) -> None:
        self._prefix = root.as_posix().rstrip("/") + "/"
        self._spec = None
        if globs:
            from pathspec import GitIgnoreSpec

            lines = []
            for glob in map(_with_slashes, globs):
                starts = (root, *bases) if _has_directory(glob) else (root,)
                lines += [anchored(glob, start) for start in dict.fromkeys(starts)]
                if _ABSOLUTE.match(glob):
                    lines.append(glob)
            self._spec = GitIgnoreSpec.from_lines(map(_composed, lines))

    def __call__(self, path: str) -> bool:
        return self._spec is not None and self._spec.match_file(_composed(self._prefix + path))


def _with_slashes(glob: str) -> str:
    return _BACKSLASH.sub(lambda found: found[1] or "/", glob)


def _composed(text: str) -> str:
    """The text in NFC.

    An accent matches whether it is one character or, as macOS may store it, two.
    """
    return unicodedata.normalize("NFC", text)


def _has_directory(glob: str) -> bool:
    return "/" in glob.rstrip("/")
