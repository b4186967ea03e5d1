"""Pair each old bundle and named trail with what took its place."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

from migrate.compare.migration import Migration
from migrate.compare.trees import Trees, readable
from migrate.compare.verdict import Verdict
from migrate.findings import finding
from migrate.lineage import GENERIC_NAMES, TRAIL_SUFFIX, UNIFIED_NAME, stem_of
from migrate.model.bundle import Names
from migrate.model.legacy import is_legacy
from migrate.model.unified import is_settings
from migrate.proof.script import read_script
from migrate.source import Document
from migrate.source.data import words


def pair_trails(trees: Trees) -> Iterator[Migration | Verdict]:
    """A migration for each test that changed or moved, and a verdict for each that is gone."""
    pairing = _Pairing(trees)
    for directory, paths in pairing.directories.items():
        if pairing.is_wanted(directory, paths):
            yield from pairing.tests(directory, paths)


class _Pairing:
    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._names = cache(self._read_names)
        self.directories: dict[str, list[str]] = defaultdict(list)
        for path in trees.old["trails"]:
            self.directories[posixpath.dirname(path)].append(path)

    def is_wanted(self, directory: str, paths: Sequence[str]) -> bool:
        trees = self._trees
        possible = (*paths, directory + TRAIL_SUFFIX, *trees.trails_in(directory))
        return any(map(trees.is_selected, possible))

    def tests(self, directory: str, paths: Sequence[str]) -> Iterator[Migration | Verdict]:
        trees = self._trees
        present = [
            path for path in trees.trails_in(directory) if not _is_settings(trees.after, path)
        ]
        changed = {path for path in paths if not trees.is_unchanged(path)}
        if not changed and all(map(trees.existed, present)):
            return
        bundle = [path for path in paths if self._is_member(path, path in changed)]
        if bundle:
            yield from self._bundle(directory, bundle, changed, present)
        for path in sorted(changed.difference(bundle)):
            if not _is_settings(self._trees.before, path):
                yield self._named(path, beside_bundle=bool(bundle))

    def _is_member(self, path: str, changed: bool) -> bool:
        """Whether an old file is of the bundle. An unchanged unified `ios.trail.yaml` is not."""
        if not self._has_bundle_name(path) or _is_settings(self._trees.before, path):
            return False
        if changed or not path.endswith(TRAIL_SUFFIX):
            return True
        return all(map(is_legacy, readable(self._trees.before, [path])))

    def _has_bundle_name(self, path: str) -> bool:
        """Whether devices pick the file by its name. trail.yaml is read only if it must be."""
        unread = Names(self._trees.options_for)
        return unread.is_member(path) or self._names(posixpath.dirname(path)).is_member(path)

    def _read_names(self, directory: str) -> Names:
        """The names by the old files: a key that the migration wrote is what is to be judged."""
        paths = (p for p in self.directories.get(directory, ()) if stem_of(p) == p)
        return Names.beside(readable(self._trees.before, paths), self._trees.options_for)

    def _bundle(
        self, directory: str, sources: Sequence[str], changed: set[str], present: Sequence[str]
    ) -> Iterator[Migration | Verdict]:
        trees = self._trees
        added = filter(self._is_new, present)
        own = set(filter(self._has_bundle_name, added))
        files = [path for path in present if path in sources or path in own]
        if changed.isdisjoint(sources) and not any(map(self._is_new, files)):
            return
        gone = [path for path in sources if not trees.exists(path)]
        names = set(map(posixpath.basename, files))
        stayed = not gone or UNIFIED_NAME in names
        stayed = stayed or bool(self._names(directory).keyed & names.difference(GENERIC_NAMES))
        moved = None if stayed else self._renamed(directory, gone, present)
        if files or moved:
            others = [posixpath.basename(p) for p in present if trees.existed(p) and p not in files]
            yield Migration(sources, files, moved, others, set(sources) - changed)
        else:
            devices = (
                name for name in map(posixpath.basename, sources) if name not in GENERIC_NAMES
            )
            yield _vanished(trees, sources, list(map(stem_of, devices)), "")

    def _is_new(self, path: str) -> bool:
        return not self._trees.existed(path)

    def _renamed(self, directory: str, gone: Sequence[str], present: Sequence[str]) -> str | None:
        """The file, named for its test, that a bundle became."""
        trees = self._trees
        inside = [p for p in present if self._is_new(p) and not self._has_bundle_name(p)]
        own_name = posixpath.join(directory, posixpath.basename(directory) + TRAIL_SUFFIX)
        beside = directory + TRAIL_SUFFIX
        if own_name in inside:
            return own_name
        if directory and self._is_new(beside) and trees.exists(beside):
            return beside
        return self._same_id(gone) or (inside[0] if len(inside) == 1 else None)

    def _named(self, path: str, beside_bundle: bool) -> Migration | Verdict:
        trees = self._trees
        if not trees.exists(path) and (files := self._split_into(path)):
            return Migration([path], files, by_path=True)
        successor = path if trees.exists(path) else self._moved(path, beside_bundle)
        if successor:
            return Migration([path], moved=successor, by_path=True)
        stem = stem_of(posixpath.basename(path))
        return _vanished(trees, [path], [], f" If {stem} is a device, pass --classifier {stem}.")

    def _split_into(self, path: str) -> list[str]:
        """The legacy files, in a directory of its name, that a unified trail was split into."""
        trees = self._trees
        if any(map(is_legacy, readable(trees.before, [path]))):
            return []
        added = filter(self._is_new, trees.trails_in(stem_of(path)))
        return [file.path for file in readable(trees.after, added) if is_legacy(file)]

    def _moved(self, path: str, beside_bundle: bool) -> str | None:
        """Where a named trail went: into a directory of its own, to trail.yaml, or elsewhere."""
        trees, directory = self._trees, posixpath.dirname(path)
        homes = [stem_of(path)]
        gone = [old for old in self.directories[directory] if not trees.exists(old)]
        if not beside_bundle and gone == [path]:
            homes.append(directory)
        for home in homes:
            if self._is_new(file := posixpath.join(home, UNIFIED_NAME)) and trees.exists(file):
                return file
        found = self._same_id([path]) or self._added_by_name.get(posixpath.basename(path))
        # Files that share an id and became one were either devices, or tests that are now fewer.
        return None if found == posixpath.join(directory, UNIFIED_NAME) else found

    def _same_id(self, gone: Sequence[str]) -> str | None:
        ids = [name for old in readable(self._trees.before, gone) if (name := _id(old))]
        return next((path for name in ids for path in self._added_by_id.get(name, ())), None)

    @cached_property
    def _added(self) -> list[str]:
        """The new files that no bundle of their own directory became."""
        return [
            path
            for path in filter(self._is_new, self._trees.anywhere["trails"])
            if not self._has_bundle_name(path)
            or not any(
                map(self._has_bundle_name, self.directories.get(posixpath.dirname(path), ()))
            )
        ]

    @cached_property
    def _added_by_name(self) -> dict[str, str]:
        return {posixpath.basename(path): path for path in self._added}

    @cached_property
    def _added_by_id(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for document in readable(self._trees.after, self._added):
            paths[_id(document)].append(document.path)
        return paths


def _is_settings(read: Callable[[str], Document], path: str) -> bool:
    return path.endswith(GENERIC_NAMES[-1]) and any(map(is_settings, readable(read, [path])))


def _id(document: Document) -> str:
    return words(read_script(document).config.get("id"))


def _vanished(trees: Trees, sources: Sequence[str], devices: Sequence[str], hint: str) -> Verdict:
    what = "The file is" if len(sources) == 1 else f"All {len(sources)} files of this test are"
    message = (
        f"{what} gone, and no new file took the place. Restore the test, or leave it out with "
        f"--exclude if it was removed on purpose.{hint}"
    )
    found = finding("test-vanished", trees.files.origin(sources[0]), 1, message)
    return Verdict(
        "trails", sources[0], tuple(sources), [found], dict.fromkeys(devices, "vanished")
    )
