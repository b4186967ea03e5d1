"""Globs, suffixes and computed names as regular expressions over the repository's paths."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property

UNKNOWN = "\0"  # stands for a part of a path that is computed at run time
WILDCARD = re.compile(rf"(\*\*+/|[*{UNKNOWN}]+|\?|\{{[^{{}}]*\}})")
_OPEN_START = re.compile(rf"(?:(?:\.{{0,2}}|{UNKNOWN}+)/)*")
_EXTENSIONS = re.compile(r"ya\?ml$")


def compiled(glob: str) -> re.Pattern[str]:
    """The glob as a regular expression.

    A glob that starts with a slash matches from the root, and any other the end of a path.
    """
    parts = WILDCARD.split(_EXTENSIONS.sub("yaml", glob.removeprefix("/")))
    body = "".join(_wildcard(part) if n % 2 else re.escape(part) for n, part in enumerate(parts))
    return re.compile(rf"^{body}\Z" if glob.startswith("/") else rf"(?:^|/){body}\Z")


def tail(path: str) -> str:
    """The part that can be looked up, without a start such as /, ../ or $ROOT/."""
    return posixpath.normpath(_OPEN_START.sub("", path, count=1))


class Files:
    """A set of paths in which a glob is quickly looked up."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        self.by_name: dict[str, list[str]] = defaultdict(list)  # of a file or any directory
        for path in sorted(self.paths):
            for name in set(path.split("/")):
                self.by_name[name].append(path)
        self.matching = cache(self._matching)

    @cached_property
    def directories(self) -> set[str]:
        found: set[str] = set()
        for path in self.paths:
            while (path := posixpath.dirname(path)) not in found:
                found.add(path)
        return found

    def ending_in(self, end: str) -> list[str]:
        return [path for path in self._with(end.split("/")) if f"/{path}".endswith(f"/{end}")]

    def _matching(self, glob: str) -> frozenset[str]:
        fixed = [name for name in glob.split("/") if name and not WILDCARD.search(name)]
        return frozenset(filter(compiled(glob).search, self._with(fixed)))

    def _with(self, names: list[str]) -> Collection[str]:
        """The fewest files among which are all those that have every name in their path."""
        lists: list[Collection[str]] = [self.by_name.get(name, []) for name in names]
        return min(lists, key=len, default=self.paths)


def _wildcard(part: str) -> str:
    if part.startswith("{"):
        return f"(?:{'|'.join(map(re.escape, part[1:-1].split(',')))})"
    if part.endswith("/"):
        return "(?:.*/)?"
    return {"*": "[^/]*", "?": "[^/]"}.get(part, ".*")
