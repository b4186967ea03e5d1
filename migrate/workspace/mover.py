"""Rename the directories of a tree's packs, so that a rerun can go on from any point.

This is the last phase of writing: the packs' files have been converted where they were.
"""

from __future__ import annotations

import errno
import os
import posixpath
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from migrate.findings import Finding
from migrate.model.pack import PACKS, Pack
from migrate.workspace import disk
from migrate.workspace.files import make_temporary_name, report_io_failure
from migrate.workspace.paths import make_relative
from migrate.workspace.tree import Tree

Subject = TypeVar("Subject")


class PathRename(NamedTuple):
    old: str
    new: str  # it may be taken


def list_renames(root: Path, pack: Pack) -> list[PathRename]:
    """Return the renames that move a pack. The last is its manifest's, by which a rerun finds it.

    Where the new directory exists, the entries go one by one.
    """
    if os.path.lexists(root / pack.destination):
        entries = _merge_directories(root, pack.directory, pack.destination)
        renames = [rename for rename in entries if rename.old != pack.manifest]
        renames.append(PathRename(pack.manifest, pack.new_manifest))
        return renames
    arrived_manifest = posixpath.join(pack.destination, posixpath.basename(pack.manifest))
    renames = [
        PathRename(pack.directory, pack.destination),
        PathRename(arrived_manifest, pack.new_manifest),
    ]
    return [rename for rename in renames if rename.old != rename.new]


def _merge_directories(root: Path, old: str, new: str) -> Iterator[PathRename]:
    """Yield the renames that bring all of `old` into `new`, entering the directories both have."""
    if old == new:
        return
    if _is_real_directory(root / old) and _is_real_directory(root / new):
        for name in sorted(os.listdir(root / old)):
            yield from _merge_directories(root, f"{old}/{name}", f"{new}/{name}")
    else:
        yield PathRename(old, new)


def _is_real_directory(place: Path) -> bool:
    return os.path.isdir(place) and not os.path.islink(place)


class PackMover:
    """Moves the packs. It stops at the first failure, since links may lead from one to another."""

    def __init__(self, tree: Tree) -> None:
        self._root = tree.root
        self._moves = tree.moves
        self._link_targets = tree.link_targets
        self.moved: list[Pack] = []
        self.retargeted: set[str] = set()
        self.failures: list[Finding] = []

    def run(self) -> None:
        """Make the moves, and fill `moved`, `retargeted` and `failures`."""
        # Links go first: once their target has moved, nothing says where they should lead.
        linked = [move.pack for move in self._moves if move.is_link]
        for pack in linked:
            self._attempt(self._create_link, pack, pack.manifest)
        other_links = self._link_targets.keys() - {pack.directory for pack in linked}
        for link in sorted(other_links):
            self._attempt(self._retarget, link, link)
        for pack in linked:
            self._attempt(self._remove_link, pack, pack.manifest)
        for move in self._moves:
            if not move.is_link:
                self._attempt(self._rename_directory, move.pack, move.pack.manifest)

    def _attempt(self, operation: Callable[[Subject], None], subject: Subject, path: str) -> None:
        if self.failures:
            return
        try:
            operation(subject)
        except OSError as error:
            self.failures.append(report_io_failure("move the file", path, error))

    def _create_link(self, pack: Pack) -> None:
        """Give a pack that is a symbolic link its new name, beside the old one."""
        new = self._root / pack.destination
        if not os.path.islink(new):
            os.makedirs(new.parent, exist_ok=True)
            target = self._link_targets.get(pack.directory)
            if target is None:
                target = os.readlink(self._root / pack.directory)
            os.symlink(target, new, target_is_directory=True)
        _sync_directories(new.parent)

    def _retarget(self, link: str) -> None:
        """Replace a link, in one step, with one to where its target will be."""
        place = self._root / link
        staged = str(place.with_name(make_temporary_name(place.name)))
        try:
            disk.link_new(staged, self._link_targets[link], to_directory=place.is_dir())
            os.replace(staged, place)
        finally:
            disk.discard([staged])
        self.retargeted.add(link)
        _sync_directories(place.parent)

    def _remove_link(self, pack: Pack) -> None:
        os.unlink(self._root / pack.directory)
        self._finish(pack)

    def _rename_directory(self, pack: Pack) -> None:
        *earlier, last = list_renames(self._root, pack)
        os.makedirs((self._root / pack.destination).parent, exist_ok=True)
        for rename in earlier:
            self._rename(rename)
        _sync_directories(*{(self._root / rename.new).parent for rename in earlier})
        self._rename(last)
        self._finish(pack)
        _sync_directories((self._root / last.new).parent)

    def _rename(self, rename: PathRename) -> None:
        if os.path.lexists(self._root / rename.new):
            message = f"{rename.new} has appeared since the plan was made"
            raise FileExistsError(errno.EEXIST, message)
        os.replace(self._root / rename.old, self._root / rename.new)

    def _finish(self, pack: Pack) -> None:
        """Record the move, and remove the directories that it has emptied."""
        self.moved.append(pack)
        if pack.directory != pack.destination:
            for directory, _, _ in os.walk(self._root / pack.directory, topdown=False):
                disk.prune(self._root, make_relative(directory, self._root))
        disk.prune(self._root, posixpath.join(pack.home, PACKS))


def _sync_directories(*directories: Path) -> None:
    for directory in directories:
        disk.sync(str(directory))
    disk.flush_drives(map(str, directories))
