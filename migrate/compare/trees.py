"""List and read the old files and the new ones. Paths are POSIX, relative to the root."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from migrate.compare.trailmaps import TrailmapMoves
from migrate.conversion import KINDS, Kind, Options, OptionsFor, kind_of
from migrate.findings import Finding, Refusal, Severity
from migrate.model.pack import rewrite_pack_paths
from migrate.proof.case import Renames
from migrate.settings.table import Settings
from migrate.source import Document, read
from migrate.workspace.baseline import Baseline
from migrate.workspace.discover import Selection, group_by_kind, report_passed_over
from migrate.workspace.files import read_content
from migrate.workspace.paths import make_relative
from migrate.workspace.scan import walk

_REMEMBERED = 64  # documents: more than one unit has, and no burden for a tree of any size


@dataclass(frozen=True)
class TreeReader:
    """Reads both trees. It is all that a worker needs to judge a unit.

    An old file of a pack that moved goes by its path in the trailmap; `origins` has the old one.
    """

    root: Path
    read_old: Callable[[str], bytes | Finding]
    options_at: OptionsFor
    origins: Mapping[str, str]
    leftover_severity: Severity  # of an old file that is left beside the new one
    renames: Renames = field(default_factory=Renames)  # of merged twins
    moved_packs: Collection[str] = ()  # their old directories

    def get_origin(self, path: str) -> str:
        """Return the path that an old file had."""
        return self.origins.get(path, path)

    def options_for(self, path: str) -> Options:
        """Return the options of a file. A glob may name a moved one by either path."""
        options = self.options_at(path)
        if path not in self.origins:
            return options
        old = self.options_at(self.origins[path])
        return replace(
            options,
            platforms=old.platforms or options.platforms,
            accept=old.accept | options.accept,
            named=old.named or options.named,
        )

    def read_new(self, path: str) -> bytes | Finding:
        return read_content(self.root, path)

    def parse_old(self, path: str) -> Document:
        """Parse an old file. Raises Refusal."""
        origin = self.get_origin(path)
        try:
            return self._parse(origin, self.read_old(origin))
        except Refusal as refusal:
            lead = "Before the migration, this file could not be read, so nothing can be proven."
            causes = []
            for found in refusal.findings:
                causes.append(replace(found, message=f"{lead} {found.message}"))
            raise Refusal(*causes) from None

    def parse_new(self, path: str) -> Document:
        """Parse a new file. Raises Refusal."""
        return self._parse(path, self.read_new(path))

    def _parse(self, path: str, content: bytes | Finding) -> Document:
        if isinstance(content, Finding):
            raise Refusal(replace(content, path=path))
        document = read(path, content)
        return document.with_text(rewrite_pack_paths(document.text, self.moved_packs))


class BothTrees:
    """Says which files there were and are, and which changed."""

    def __init__(
        self, baseline: Baseline, selection: Selection, places: Sequence[Path], settings: Settings
    ) -> None:
        self._selection = selection
        self.trailmaps = TrailmapMoves(baseline, selection)
        origins = self.trailmaps.origins
        leftover_severity: Severity = "error"
        if settings.keep_legacy:
            leftover_severity = "warning"
        self.reader = TreeReader(
            root=selection.root,
            read_old=baseline.read,
            options_at=selection.options_for,
            origins=origins,
            leftover_severity=leftover_severity,
            moved_packs=tuple(map(posixpath.dirname, self.trailmaps.moved_manifests)),
        )
        # The old files of a pack that moved go by their paths in the trailmap.
        self._existed = baseline.paths.difference(origins.values()).union(origins)
        self._named = {make_relative(str(place), selection.root) for place in places}
        self._prefixes = tuple(posixpath.join(path, "") for path in self._named)
        self.is_excluded = selection.options_for.is_excluded
        self.old = group_by_kind(self._list_old_files(settings.kinds))
        self.new = selection.files
        self.options_for = self.reader.options_for
        self.parse_old = lru_cache(_REMEMBERED)(self.reader.parse_old)
        self.parse_new = lru_cache(_REMEMBERED)(self.reader.parse_new)
        self.is_unchanged = cache(self._is_unchanged)

    @cached_property
    def anywhere(self) -> dict[Kind, tuple[str, ...]]:
        """Today's files in the whole work tree, since one may have moved out of the PATHs."""
        return group_by_kind(walk(self._selection.root, self._selection.search))

    def is_selected(self, path: str) -> bool:
        """Return whether a file is or was below the PATHs."""
        for name in (path, self.reader.get_origin(path)):
            if name in self._named or name.startswith(self._prefixes):
                return True
        return False

    def is_any_selected(self, paths: Iterable[str]) -> bool:
        return any(map(self.is_selected, paths))

    def existed(self, path: str) -> bool:
        return path in self._existed

    def exists(self, path: str) -> bool:
        return os.path.lexists(f"{self._selection.root}/{path}")

    def is_added(self, path: str) -> bool:
        """Return whether a file is there now, and was not before."""
        return not self.existed(path) and self.exists(path)

    def find_ignored_results(self, paths: Iterable[str]) -> list[str]:
        """Return those new files below the PATHs that git ignores."""
        listed = set(self._selection.paths)
        unlisted = []
        for path in paths:
            is_new = not self.existed(path) and self.is_selected(path)
            if is_new and path not in listed and not self.is_excluded(path):
                unlisted.append(path)
        if not unlisted:
            return []
        # The walk also leaves out a file that git tracks in spite of a rule. A commit has that.
        tracked = {found.path for found in report_passed_over(self._selection, KINDS)}
        return [path for path in unlisted if path not in tracked]

    def list_trails(self, directory: str) -> list[str]:
        """Return the trail files that are there now, ignored ones too: devices see them."""
        place = self._selection.root / directory
        if not place.is_dir():
            return []
        names = group_by_kind(os.listdir(place))["trails"]
        return [posixpath.join(directory, name) for name in names]

    def _list_old_files(self, kinds: Collection[Kind]) -> Iterator[str]:
        """Yield the old files of these kinds, but for excluded ones and other repositories'."""
        # Files may have been tracked here before their directory became a repository.
        nested = []
        for found in self._selection.findings:
            if found.code == "nested-repository":
                nested.append(f"{found.path}/")
        for path in self._existed:
            if kind_of(posixpath.basename(path)) not in kinds or path.startswith(tuple(nested)):
                continue
            if not self.is_excluded(path) and not self.is_excluded(self.reader.get_origin(path)):
                yield path

    def _is_unchanged(self, path: str) -> bool:
        """Return whether a file is as it was, but for line endings, which git may change."""
        if not self.existed(path) or not self.exists(path):
            return False
        old = self.reader.read_old(self.reader.get_origin(path))
        new = self.reader.read_new(path)
        if isinstance(old, bytes) and isinstance(new, bytes):
            return old == new or old.splitlines() == new.splitlines()
        # Of two files that cannot be read, only links to nothing are known to be alike.
        are_unread = isinstance(old, Finding) and isinstance(new, Finding)
        return are_unread and not os.path.exists(self._selection.root / path)


def try_parse(parse: Callable[[str], Document], path: str) -> Document | None:
    """Return a file's document, or None if it cannot be read."""
    try:
        return parse(path)
    except Refusal:
        return None


def parse_readable(parse: Callable[[str], Document], paths: Iterable[str]) -> Iterator[Document]:
    """Yield the documents of these files, and pass over each one that cannot be read."""
    for path in paths:
        document = try_parse(parse, path)
        if document is not None:
            yield document
