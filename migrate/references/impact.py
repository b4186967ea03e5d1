"""Decides what a stale reference does: it breaks something, it may, or it is only prose."""

from __future__ import annotations

import re

from migrate.findings import Impact
from migrate.references import globs
from migrate.references.mentions import UNKNOWN
from migrate.references.moves import Stale
from migrate.references.patterns import Pattern
from migrate.references.places import Place

_TEMPORARY = re.compile(r"(?:\b|_)(?:te?mp|TE?MP)(?![a-z])|Te?mp(?![a-z])|[tT]emporary|tmpdir")
_OUTPUT = re.compile(r"(?i)\$\{?(?:\w*_)?(?:te?mp|logs?|out(?:put)?|session|cache)(?:_?dir|_|\b)")
_DEVICE = re.compile(r"(?i)device|platform|classifier")
_LITERAL = re.compile(r"""["'](?:\.{0,2}/)*([\w./-]+?)/?["']""")


def of_path(place: Place, stale: Stale) -> Impact:
    """For the path of one file."""
    if place.is_prose:
        return "prose"
    is_url = place.mention.written.startswith("//") and place.before.endswith(":")
    return "unknown" if stale.reason == "pinned" or is_url or _is_fixture(place) else "breaks"


def of_pattern(place: Place, pattern: Pattern, files: globs.Files) -> Impact:
    """For a glob, a suffix or a bare name, which needs something to tie it to `files`."""
    if place.is_prose:
        return "prose"
    if place.is_message or _is_fixture(place):
        return "unknown"
    return "breaks" if pattern.names_directory or _is_tied(place, pattern, files) else "unknown"


def _is_fixture(place: Place) -> bool:
    return place.file.role == "code" and bool(_TEMPORARY.search(place.statement))


def _is_tied(place: Place, pattern: Pattern, files: globs.Files) -> bool:
    file, mention = place.file, place.mention
    if pattern.is_foreign or _OUTPUT.search(place.before + mention.written):
        return False
    if file.role == "script":
        # `$name.trail.yaml` is as likely to be a trail that is named for its test.
        is_any_name = place.use == "path" and "/" not in mention.path and UNKNOWN in mention.path
        return not is_any_name or bool(_DEVICE.search(place.statement))
    if file.is_among_sources or _TEMPORARY.search(file.code):
        return False
    return any(literal in files.directories for literal in _LITERAL.findall(file.code))
