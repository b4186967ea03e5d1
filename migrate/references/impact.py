"""Decides what a stale reference does: it breaks something, it may, or it is only prose."""

from __future__ import annotations

import re

from migrate.findings import Impact
from migrate.references import globs
from migrate.references.globs import UNKNOWN
from migrate.references.moves import Stale
from migrate.references.patterns import Pattern
from migrate.references.usages import Usage

_TEMPORARY = re.compile(r"(?:\b|_)(?:te?mp|TE?MP)(?![a-z])|Te?mp(?![a-z])|[tT]emporary|tmpdir")
_OUTPUT = re.compile(r"(?i)\$\{?(?:\w*_)?(?:te?mp|logs?|out(?:put)?|session|cache)(?:_?dir|_|\b)")
_WRITTEN = re.compile(r"(?i)\.(?:write_?(?:text|bytes)|createNewFile|touch)\(")
_DEFINITION = re.compile(r"\b(?:def|class|function|lambda|export)\b|=>")
_DEVICE = re.compile(r"(?i)device|platform|classifier")
_ASSIGNED = re.compile(r"""(?i)(?:ext(?:ension)?|suffix) *=[ "']*\Z""")
_LITERAL = re.compile(r"""["'](?:\.{0,2}/)*([\w./-]+?)/?["']""")


def of_path(usage: Usage, stale: Stale) -> Impact:
    """The impact of a stale path of one file."""
    if usage.is_prose:
        return "prose"
    is_url = usage.mention.written.startswith("//") and usage.before.endswith(":")
    return "unknown" if stale.reason == "pinned" or is_url or _is_fixture(usage) else "breaks"


def of_pattern(usage: Usage, pattern: Pattern, files: globs.Files) -> Impact:
    """The impact of a stale glob, suffix or bare name. It needs something to tie it to `files`."""
    if usage.is_prose:
        return "prose"
    if usage.is_message or _is_fixture(usage):
        return "unknown"
    return "breaks" if pattern.names_directory or _is_tied(usage, pattern, files) else "unknown"


def _is_fixture(usage: Usage) -> bool:
    """Whether code makes such a file for itself."""
    if usage.file.role != "code":
        return False
    is_written = usage.file.is_library and _WRITTEN.search(usage.after)
    return bool(is_written or _TEMPORARY.search(usage.statement))


def _is_tied(usage: Usage, pattern: Pattern, files: globs.Files) -> bool:
    file, mention = usage.file, usage.mention
    if pattern.is_foreign or _OUTPUT.search(usage.before + mention.written):
        return False
    if usage.use == "path" and "/" not in mention.path and "*" not in mention.path:
        # A bare name. `$name.trail.yaml` is as likely to be a trail that is named for its test.
        is_a_tests = f"{UNKNOWN}." in mention.path and not _ASSIGNED.search(usage.before)
        is_a_devices = not is_a_tests or _DEVICE.search(usage.statement)
        return file.role == "script" and not file.is_interpreted and bool(is_a_devices)
    if file.role == "script":
        return True
    is_defined = any(map(_DEFINITION.search, usage.outwards()))
    if file.is_interpreted and not file.directory and not file.is_library and not is_defined:
        return True  # it runs as the file is started
    if file.is_library or file.matches(_TEMPORARY):
        return False
    return any(literal[1] in files.directories for literal in file.matches(_LITERAL))
