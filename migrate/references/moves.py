"""Decides which files a written path stands for, and whether the plan moves one of them."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from migrate.conversion import TRAILMAP
from migrate.lineage import UNIFIED_NAME
from migrate.references import globs
from migrate.references.globs import UNKNOWN


@dataclass(frozen=True)
class Stale:
    """Why a mention goes stale. Only an `exact` one is sure to stand for `old` and no other.

    `base` is the directory that the path starts from, where that is known. In a directory that
    is renamed, `parts` are the written parts that change, each with its number from the end.
    """

    reason: Literal["exact", "ambiguous", "elsewhere", "pinned", "name", "pattern"]
    old: str
    files: int = 1
    base: str | None = None
    parts: tuple[tuple[int, str], ...] = ()


def renamed_names(moves: Mapping[str, str]) -> dict[str, str]:
    """The new name of each directory and file that is renamed as a manifest moves."""
    pairs = (zip(old.split("/"), moves[old].split("/"), strict=False) for old in _manifests(moves))
    return {old: new for parts in pairs for old, new in parts if old != new}


def _manifests(moves: Mapping[str, str]) -> list[str]:
    return [old for old, new in moves.items() if posixpath.basename(new) == TRAILMAP]


class Moves:
    """The plan's moves, among the files that exist before it. Paths are relative to the root."""

    def __init__(self, moves: Mapping[str, str], files: Iterable[str]) -> None:
        files = {*moves, *files}
        self.renamed = renamed_names(moves)
        self._directories = _moved_directories(moves, files)
        self.new = {**moves, **self._directories}
        trailmaps = (posixpath.dirname(file) for file in files if file.endswith(f"/{TRAILMAP}"))
        self.before = globs.Files({*files, *self.new, *(trailmaps if self.renamed else ())})
        self._moving_names = {posixpath.basename(old) for old in moves}

    @cached_property
    def after(self) -> globs.Files:
        return globs.Files(self.followed(self.before.paths))

    @cached_property
    def sources(self) -> dict[str, set[str]]:
        """What each file is made from, itself included if it is there already."""
        sources = defaultdict(set)
        for path in self.before.paths:
            sources[self.new.get(path, path)].add(path)
        return sources

    def followed(self, paths: Iterable[str]) -> set[str]:
        """Where these files are afterwards. For trails, each result is one test."""
        return {self.new.get(path, path) for path in paths}

    def concerns(self, path: str) -> bool:
        """Whether a path, or the end of one, could stand for a moved file."""
        name = posixpath.basename(path)
        if name in self._moving_names or any(part in self.renamed for part in path.split("/")):
            return True
        matches = globs.compiled(f"*{name}").search
        return name != UNIFIED_NAME and any(map(matches, self._moving_names))

    def is_definite(self, path: str, directory: str) -> bool:
        """Whether it is one file's path, and not a glob or a name that many directories have."""
        tail = globs.tail(path)
        if globs.WILDCARD.search(tail):
            return False
        return "/" in tail or bool(self._near(path, directory))

    def judge(self, path: str, directory: str) -> Stale | None:
        """What becomes of a definite path that is written in a file of `directory`."""
        stale = self._resolved(path, directory)
        if not stale or not self._keeps_its_depth_in_a_pack(stale.old):
            return stale
        return self._respelled(stale, path, below=0)

    def judge_directory(self, path: str, directory: str) -> Stale | None:
        """What becomes of a path or a glob that leads into one pack, whatever follows."""
        parts = path.split("/")
        for n in range(1, len(parts) - 1) if self.renamed else ():
            start = "/".join(parts[: n + 1])
            if parts[n - 1] in self.renamed and self.is_definite(start, directory):
                stale = self._resolved(start, directory)
                if stale and stale.old in self._directories:
                    return self._respelled(stale, start, below=len(parts) - n - 1)
        return None

    def _keeps_its_depth_in_a_pack(self, old: str) -> bool:
        is_carried = old in self._directories or posixpath.dirname(old) in self._directories
        return is_carried and old.count("/") == self.new[old].count("/")

    def _respelled(self, stale: Stale, path: str, below: int) -> Stale | None:
        """`stale` with the written parts that must change.

        None if all that is written stays right, as it does from inside the pack.
        """
        below, path = below + len(path) - len(path.rstrip("/")), path.rstrip("/")
        ends = (whole.split("/")[::-1] for whole in (path, stale.old, self.new[stale.old]))
        rows = enumerate(zip(*ends, strict=False), 1 + below)
        parts = tuple((n, new) for n, (written, old, new) in rows if written == old != new)
        return replace(stale, parts=parts) if parts else None

    def _resolved(self, path: str, directory: str) -> Stale | None:
        if near := self._near(path, directory):
            base, nearest = next(iter(near.items()))
            return self._among(sorted({*near.values()}), base) if nearest in self.new else None
        tail = globs.tail(path)
        if found := self.before.ending_in(tail):
            stale = self._among(found, None)
            # From here it leads nowhere, so it may be meant to leave the repository.
            return Stale("elsewhere", stale.old) if stale and path.startswith("../") else stale
        parts = tail.split("/") if path.startswith(("/", UNKNOWN)) else []
        endings = ("/".join(parts[n:]) for n in range(1, len(parts) - 1))
        return next((Stale("elsewhere", end) for end in endings if end in self.new), None)

    def _near(self, path: str, directory: str) -> dict[str, str]:
        """The files that it names from the directory or one above, nearest first, by base."""
        bases = upwards(directory) if "/" in path else [directory]
        joined = {base: posixpath.normpath(posixpath.join(base, path)) for base in bases}
        return {base: file for base, file in joined.items() if file in self.before.paths}

    def _among(self, files: list[str], base: str | None) -> Stale | None:
        old = next((file for file in files if file in self.new), None)
        if old is None:
            return None
        return Stale("exact" if len(files) == 1 else "ambiguous", old, len(files), base)


def upwards(directory: str) -> list[str]:
    """The directory and each one above it, up to the root, which is ""."""
    parts = directory.split("/") if directory else []
    return ["/".join(parts[:n]) for n in range(len(parts), -1, -1)]


def _moved_directories(moves: Mapping[str, str], files: set[str]) -> dict[str, str]:
    """Each manifest's directory with those in it, and the one above if nothing stays there."""
    packs = {posixpath.dirname(old): posixpath.dirname(moves[old]) for old in _manifests(moves)}
    moved = dict(packs)
    for old in moves if packs else ():
        above = upwards(posixpath.dirname(old))
        if pack := next((up for up in above if up in packs), None):
            moved |= {up: packs[pack] + up[len(pack) :] for up in above[: above.index(pack)]}
    for old, new in {posixpath.dirname(o): posixpath.dirname(n) for o, n in packs.items()}.items():
        if old != new and all(file in moves for file in files if file.startswith(f"{old}/")):
            moved[old] = new
    return moved
