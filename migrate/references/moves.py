"""Decides which files a written path stands for, and whether the plan moves one of them."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from migrate.lineage import UNIFIED_NAME
from migrate.references import globs
from migrate.references.mentions import UNKNOWN

# What stands before the part of a path that can be looked up: /, ../, $ROOT/ and the like.
_OPEN_START = re.compile(rf"(?:(?:\.{{0,2}}|{UNKNOWN}+)/)*")


@dataclass(frozen=True)
class Stale:
    """Why a mention goes stale. Only an `exact` one is sure to stand for `old` and no other.

    `base` is the directory that the path starts from, where that is known.
    """

    reason: Literal["exact", "ambiguous", "elsewhere", "pinned", "key", "name", "pattern"]
    old: str
    files: int = 1
    base: str | None = None


class Moves:
    """The plan's moves, among the files that exist before it. Paths are relative to the root."""

    def __init__(self, moves: Mapping[str, str], files: Iterable[str]) -> None:
        self.new = moves
        self._files = {*moves, *files}
        self.by_name: dict[str, list[str]] = defaultdict(list)  # of a file or any directory
        for path in sorted(self._files):
            for name in set(path.split("/")):
                self.by_name[name].append(path)
        self._moving_names = {posixpath.basename(old) for old in moves}
        self.missed_by = cache(self._missed_by)
        self._ending_in = cache(self._find_ending)

    def concerns(self, name: str) -> bool:
        """Whether a path that ends in this name, or part of one, could stand for a moved file."""
        if name in self._moving_names or name == UNIFIED_NAME:
            return name in self._moving_names
        return any(map(globs.compiled(f"*{name}").search, self._moving_names))

    def judge(self, path: str, directory: str) -> Stale | None:
        """What becomes of a path that is written in a file of `directory`."""
        if near := self._near(path, directory):
            base, nearest = next(iter(near.items()))
            return self._among(sorted({*near.values()}), base) if nearest in self.new else None
        tail = posixpath.normpath(_OPEN_START.sub("", path, count=1))
        if globs.WILDCARD.search(tail):
            return self.missed_by(tail)
        if "/" not in tail:
            moved = self.missed_by(tail)
            return moved and Stale("name", moved.old, moved.files)
        if found := self._ending_in(tail):
            stale = self._among(found, None)
            # From here it leads nowhere, so it may be meant to leave the repository.
            return Stale("elsewhere", stale.old) if stale and path.startswith("../") else stale
        parts = tail.split("/") if path.startswith(("/", UNKNOWN)) else []
        endings = ("/".join(parts[n:]) for n in range(1, len(parts) - 1))
        return next((Stale("elsewhere", end) for end in endings if end in self.new), None)

    def _near(self, path: str, directory: str) -> dict[str, str]:
        """The files that it names from the directory or one above, nearest first, by base."""
        parts = directory.split("/") if directory else []
        bases = ["/".join(parts[:n]) for n in range(len(parts), -1, -1)]
        if "/" not in path:
            bases = [directory]
        joined = {base: posixpath.normpath(posixpath.join(base, path)) for base in bases}
        return {base: file for base, file in joined.items() if file in self._files}

    def _among(self, files: list[str], base: str | None) -> Stale | None:
        old = next((file for file in files if file in self.new), None)
        if old is None:
            return None
        return Stale("exact" if len(files) == 1 else "ambiguous", old, len(files), base)

    def _find_ending(self, tail: str) -> list[str]:
        return [file for file in self._with(tail.split("/")) if f"/{file}".endswith(f"/{tail}")]

    def _missed_by(self, glob: str) -> Stale | None:
        """The glob is stale if it matches a file that moves, and not where that file goes."""
        glob = _OPEN_START.sub("", glob, count=1)
        fixed = [name for name in glob.split("/") if not globs.WILDCARD.search(name)]
        matches = globs.compiled(glob).search
        moved = (file for file in self._with(fixed) if file in self.new)
        missed = [old for old in moved if matches(old) and not matches(self.new[old])]
        return Stale("pattern", min(missed), len(missed)) if missed else None

    def _with(self, names: list[str]) -> Collection[str]:
        """The fewest files among which are all those that have every name in their path."""
        lists: list[Collection[str]] = [self.by_name.get(name, []) for name in names]
        return min(lists, key=len, default=self.new)
