"""List the old files and the new ones, so that they can be paired."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from migrate.compare.files import Files
from migrate.compare.trailmaps import Trailmaps
from migrate.conversion import KINDS, Kind, kind_of
from migrate.findings import Finding, Refusal
from migrate.settings.load import Settings
from migrate.source import Document
from migrate.workspace.baseline import Baseline
from migrate.workspace.discover import Selection, by_kind, passed_over, relative, walk

_REMEMBERED = 64  # documents: more than one unit has, and no burden for a tree of any size


class Trees:
    """Says which files there were and are, and which changed. Paths are as in `Files`."""

    def __init__(
        self, baseline: Baseline, selection: Selection, places: Sequence[Path], settings: Settings
    ) -> None:
        self._selection = selection
        self.trailmaps = Trailmaps(baseline, selection)
        origins = self.trailmaps.origins
        self.files = Files(
            selection.root,
            baseline.read,
            selection.options_for,
            origins,
            "warning" if settings.keep_legacy else "error",
        )
        self._existed = baseline.paths.difference(origins.values()).union(origins)
        self._named = {relative(str(place), selection.root) for place in places}
        self._prefixes = tuple(posixpath.join(path, "") for path in self._named)
        # Files may have been tracked here before their directory became a repository.
        nested = tuple(f"{f.path}/" for f in selection.findings if f.code == "nested-repository")
        excluded = self.excluded = selection.options_for.excluded
        self.old = by_kind(
            path
            for path in self._existed
            if kind_of(posixpath.basename(path)) in settings.kinds
            and not path.startswith(nested)
            and not any(map(excluded, {path, self.files.origin(path)}))
        )
        self.new = selection.files
        self.options_for, self.exists = self.files.options_for, self.files.exists
        self.before = lru_cache(_REMEMBERED)(self.files.before)
        self.after = lru_cache(_REMEMBERED)(self.files.after)
        self.is_unchanged = cache(self._is_unchanged)

    def is_selected(self, path: str) -> bool:
        names = (path, self.files.origin(path))
        return any(name in self._named or name.startswith(self._prefixes) for name in names)

    def existed(self, path: str) -> bool:
        return path in self._existed

    def uncommitted(self, paths: Iterable[str]) -> list[str]:
        """Those new files below the PATHs that git would leave out of a commit."""
        selection = self._selection
        listed = {path for files in self.new.values() for path in files}
        unlisted = [
            path
            for path in paths
            if path not in listed and not self.existed(path) and self.is_selected(path)
            if not selection.options_for.excluded(path)
        ]
        tracked = {found.path for found in passed_over(selection, KINDS)} if unlisted else ()
        return [path for path in unlisted if path not in tracked]

    def trails_in(self, directory: str) -> list[str]:
        """The trail files that are there now, ignored and excluded ones too: devices see them."""
        place = self._selection.root / directory
        names = os.listdir(place) if place.is_dir() else ()
        return [posixpath.join(directory, name) for name in by_kind(names)["trails"]]

    @cached_property
    def anywhere(self) -> dict[Kind, tuple[str, ...]]:
        """Today's files in the whole work tree, since one may have moved out of the PATHs."""
        return by_kind(walk(self._selection.root, self._selection.search))

    def _is_unchanged(self, path: str) -> bool:
        """Whether a file is as it was, but for line endings, which git may change."""
        if not self.existed(path) or not self.exists(path):
            return False
        old, new = self.files.read_old(self.files.origin(path)), self.files.read_new(path)
        if isinstance(old, bytes) and isinstance(new, bytes):
            return old == new or old.splitlines() == new.splitlines()
        # Of two files that cannot be read, only links to nothing are known to be alike.
        is_unread = isinstance(old, Finding) and isinstance(new, Finding)
        return is_unread and not os.path.exists(self._selection.root / path)


def readable(read: Callable[[str], Document], paths: Iterable[str]) -> Iterator[Document]:
    """Those of the files that can be read: no other is a candidate in a search."""
    for path in paths:
        try:
            yield read(path)
        except Refusal:
            continue
