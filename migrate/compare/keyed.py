"""Pair each old waypoint, shortcut and trailhead with the file that has its id now."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from migrate.compare.flat import FlatCase, id_of, kind_at
from migrate.compare.split import keys_of
from migrate.compare.trees import Trees, readable
from migrate.compare.verdict import Verdict
from migrate.conversion import Kind
from migrate.findings import Finding, Refusal, finding
from migrate.source.data import mapping


class _Heir(NamedTuple):
    path: str
    is_keyed: bool


def pair_keyed(trees: Trees) -> Iterator[FlatCase | Verdict]:
    """A case for each file that changed or moved, and a verdict for each that is gone."""
    yield from _Pairing(trees, ("waypoints",)).cases()
    yield from _Pairing(trees, ("shortcuts", "trailheads")).cases()


class _Pairing:
    def __init__(self, trees: Trees, kinds: Sequence[Kind]) -> None:
        self._trees, self._kinds, self._home = trees, kinds, trees.trailmaps.home
        self._ids = {**trees.files.renames.waypoints, **trees.files.renames.tools}

    def cases(self) -> Iterator[FlatCase | Verdict]:
        trees = self._trees
        sources: dict[str, list[str]] = defaultdict(list)
        for path in (path for kind in self._kinds for path in trees.old[kind]):
            try:
                if parts := self._split_into(path):
                    found = [each for part in parts for each in self._unfound([path], part)]
                    yield FlatCase([path], parts[0], found, parts[1:])
                else:
                    sources[self._successor(path)].append(path)
            except Refusal as refusal:
                yield Verdict(kind_at(path), path, (path,), refusal.findings)
        for path, paths in sources.items():
            if any(map(trees.is_selected, (path, *paths))):
                found = [*self._unfound(paths, path), *self._leftovers(paths, path)]
                if found or paths != [path] or not trees.is_unchanged(path):
                    yield FlatCase(paths, path, found)

    def _unfound(self, sources: Sequence[str], path: str) -> Iterator[Finding]:
        return self._trees.trailmaps.unfound(list(map(self._trees.files.origin, sources)), path)

    def _leftovers(self, sources: Sequence[str], path: str) -> Iterator[Finding]:
        for old in sources:
            if old != path and self._trees.exists(old):
                message = f"The file is left behind, and has the same id as {path}. Delete it."
                yield Finding(old, 1, "duplicate-id", self._trees.files.leftover_severity, message)

    def _split_into(self, path: str) -> list[str]:
        """The flat files of a keyed one, if some of them are new."""
        trees = self._trees
        if not self._has_new_flat_files or trees.is_unchanged(path):
            return []
        if not any(map(keys_of, readable(trees.before, [path]))):
            return []
        own = [path] * trees.exists(path)
        if any(keys_of(trees.after(each)) for each in own):
            return []
        return [*own, *(heir.path for heir in self._added_beside(path) if not heir.is_keyed)]

    def _successor(self, path: str) -> str:
        """The file that took an old one's place. Raises Refusal if there is none."""
        trees = self._trees
        if trees.exists(path):
            return self._copy_of(path) or path
        name = self._id_now(path)
        if heirs := self._added_beside(path) or self._changed_by_id.get(name):
            paths = (heir.path for heir in heirs)
            return max(paths, key=lambda heir: len(posixpath.commonpath([heir, path])))
        message = (
            f"The file is gone, and no new or changed file has its id `{name}`. Restore it, "
            "or leave it out with --exclude if it was removed on purpose."
        )
        raise Refusal(finding("test-vanished", trees.files.origin(path), 1, message))

    def _copy_of(self, path: str) -> str | None:
        """The new file that a flat one was merged into, although the flat one is still there."""
        trees = self._trees
        if not self._added_by_id or not trees.is_unchanged(path):
            return None
        keys = (key for old in readable(trees.before, [path]) for key in mapping(old.data))
        if {"tools", "required", "forbidden"}.isdisjoint(keys):
            return None
        return next((heir.path for heir in self._added_beside(path) if heir.is_keyed), None)

    def _id_now(self, path: str) -> str:
        name = id_of(self._trees.before(path))
        return self._ids.get(name, name)

    def _added_beside(self, path: str) -> list[_Heir]:
        """The new files of the same trailmap that have the old file's id."""
        heirs = self._added_by_id.get(self._id_now(path), ())
        return [heir for heir in heirs if self._home(heir.path) == self._home(path)]

    @cached_property
    def _has_new_flat_files(self) -> bool:
        return any(not heir.is_keyed for heirs in self._added_by_id.values() for heir in heirs)

    @cached_property
    def _added_by_id(self) -> dict[str, list[_Heir]]:
        return self._by_id(path for path in self._everywhere if not self._trees.existed(path))

    @cached_property
    def _changed_by_id(self) -> dict[str, list[_Heir]]:
        return self._by_id(path for path in self._everywhere if not self._trees.is_unchanged(path))

    @cached_property
    def _everywhere(self) -> list[str]:
        """Today's files that may be heirs: outside the PATHs too, if an old file changed."""
        trees = self._trees
        old = (path for kind in self._kinds for path in trees.old[kind])
        files = trees.new if all(map(trees.is_unchanged, old)) else trees.anywhere
        return [path for kind in self._kinds for path in files[kind]]

    def _by_id(self, paths: Iterable[str]) -> dict[str, list[_Heir]]:
        heirs = defaultdict(list)
        for document in readable(self._trees.after, paths):
            if name := id_of(document):
                heirs[name].append(_Heir(document.path, bool(keys_of(document))))
        return heirs
