"""The spellings that a path or a pattern may take. The judge tries each against the new files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from migrate.lineage import UNIFIED_NAME
from migrate.references.files import SearchedFile
from migrate.references.moves import Moves
from migrate.references.patterns import Pattern
from migrate.references.spelling import UNKNOWN, Span, TextEdit

_DOT = r"(?:\\*\.|\[\.\])"
_ANY_DEVICE = re.compile(
    rf"(?:\*+|\^?\.[*+]|\[\^/\]\*|.*[(|])?({_DOT})(?:[({{](?:\?:)?[\w|,]*)?trail\b"
)
_ONE_DEVICE = re.compile(rf"\^?(.+?{_DOT})trail{_DOT}")
_FALLBACK = re.compile(rf"\^?((?:trail)?blaze){_DOT}y")
_NEEDS_NO_QUOTES = re.compile(r"[\w./-]+")


def widen(pattern: Pattern) -> list[TextEdit] | None:
    """Return the edits that make `*.trail.yaml` match `trail.yaml` too: the first dot goes."""
    found = _ANY_DEVICE.match(pattern.name)
    if not found or (pattern.syntax == "glob" and found.start(1) == 0):
        return None
    start = pattern.name_start
    return pattern.spelling.replace(start + found.start(1), start + found.end(1), "")


def rename(pattern: Pattern, files: Sequence[str], moves: Moves) -> list[TextEdit] | None:
    """Return the edits that make a pattern name what these files become."""
    results = moves.follow(files)
    if pattern.is_exact and len(files) == 1:
        return _write_path(pattern, files[0], moves.new[files[0]])
    if UNKNOWN in pattern.name or {posixpath.basename(new) for new in results} != {UNIFIED_NAME}:
        return None
    start = pattern.name_start
    for name, new in ((_ONE_DEVICE, ""), (_FALLBACK, "trail")):
        found = name.match(pattern.name)
        if found:
            return pattern.spelling.replace(start + found.start(1), start + found.end(1), new)
    if pattern.syntax == "glob" or (pattern.syntax == "wildcard" and pattern.of_name):
        return pattern.spelling.replace(start, len(pattern.spelling), UNIFIED_NAME)
    return None


def _write_path(pattern: Pattern, old: str, new: str) -> list[TextEdit] | None:
    """Replace the file's name, and as many of its directories as it leaves."""
    relative = posixpath.relpath(f"/{new}", f"/{posixpath.dirname(old)}")
    directories = pattern.spelling.text.split("/")[:-1]
    old_directories = old.split("/")[:-1]
    while relative.startswith("../") and directories and directories[-1:] == old_directories[-1:]:
        relative = relative.removeprefix("../")
        directories.pop()
        old_directories.pop()
    if not _NEEDS_NO_QUOTES.fullmatch(relative):
        return None
    start = sum(len(directory) + 1 for directory in directories)
    stem = _ONE_DEVICE.match(pattern.name)
    if stem and relative == UNIFIED_NAME:
        return pattern.spelling.replace(start, start + stem.end(1), "")
    fallback = _FALLBACK.match(pattern.name)
    if fallback and relative == UNIFIED_NAME:
        # `${1:-pay}/blaze.yaml` is both a path and a pattern, and the two must get the same edit.
        return pattern.spelling.replace(start, start + fallback.end(1), "trail")
    return pattern.spelling.replace(start, len(pattern.spelling), relative)


def unlist(file: SearchedFile, span: Span) -> list[TextEdit]:
    """Return the edits that take an entry out of a list of YAML or JSON. Its comment stays."""
    start, end = span
    item = re.fullmatch(r"""([ \t]*)- +["']?""", file.before(start))
    rest = re.compile(r"""["']?[ \t]*(?:(?=#)|(\r?\n|\Z))""").match(file.text, end)
    if item and rest:
        has_comment = rest[1] is None
        indentation = item[1] if has_comment else ""
        return [TextEdit(file.line_start(start), rest.end(), indentation)]
    comma = re.compile(r""",\s*["']?\Z""").search(file.text, max(start - 200, 0), start)
    if not comma:
        return []
    if file.text.startswith(("'", '"'), end):
        end += 1
    return [TextEdit(comma.start(), end, "")]
