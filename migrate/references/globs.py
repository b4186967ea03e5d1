"""Globs, suffixes and computed names as regular expressions over the repository's paths."""

from __future__ import annotations

import re

from migrate.references.mentions import UNKNOWN

WILDCARD = re.compile(rf"(\*\*+/|[*{UNKNOWN}]+|\?|\{{[^{{}}]*\}})")
_EXTENSIONS = re.compile(r"ya\?ml$")


def compiled(glob: str) -> re.Pattern[str]:
    """Matches the end of a path, since nothing says which directory the glob starts from."""
    parts = WILDCARD.split(_EXTENSIONS.sub("yaml", glob))
    body = "".join(_wildcard(part) if n % 2 else re.escape(part) for n, part in enumerate(parts))
    return re.compile(rf"(?:^|/){body}\Z")


def _wildcard(part: str) -> str:
    if part.startswith("{"):
        return f"(?:{'|'.join(map(re.escape, part[1:-1].split(',')))})"
    if part.endswith("/"):
        return "(?:.*/)?"
    return {"*": "[^/]*", "?": "[^/]"}.get(part, ".*")
