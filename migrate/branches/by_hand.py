"""Tell what git has left in a stopped merge from what the user has made of it since."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from functools import cached_property

from migrate.branches.formats import is_legacy, is_trailblaze_file
from migrate.branches.install import make_removal_mark, read_index
from migrate.findings import Refusal
from migrate.workspace import git
from migrate.workspace.revision import (
    Listing,
    MergedTree,
    ScratchTree,
    Stages,
    TreeEntry,
    find_tree,
    parse_stages,
)

# The length of a marker and its label depend on the strategy, and on what was renamed.
_MARKER = re.compile(rb"^([<|=>])\1{6,}(?: .*|\r)?$", re.MULTILINE)


class WorkingFiles:
    """The user's files and index, in the middle of git's merge of three trees."""

    def __init__(self, scratch: ScratchTree, base: str, ours: str, theirs: str) -> None:
        self._scratch = scratch
        scratch.load(ours)  # whose attributes say how to read a file
        self._base, self._ours, self._theirs = base, ours, theirs
        self._sides = [scratch.list_files(ours), scratch.list_files(theirs)]
        self.index = read_index(scratch.root)
        self._removal_mark = make_removal_mark(scratch.root)
        # Git notes each conflict that `git add` or `git rm` has settled.
        self._resolved = parse_stages(git.run(scratch.root, ["ls-files", "--resolve-undo", "-z"]))

    def read_entries(self, paths: Collection[str]) -> Listing:
        """Return those of the paths that are on the disk, as git would store them."""
        scratch = self._scratch
        files = dict(scratch.list_files(scratch.record(self._ours, scratch.root, paths)))
        for path, entry in git.index(scratch.root).items():
            if entry.is_sparse:
                files[path] = self.index[path][0]
        return {path: files[path] for path in paths if path in files}

    def find_mended(self, branch: Listing) -> Listing:
        """Return the branch's legacy files that the user has edited, and left legacy.

        That is how an error that held a test back is mended, so they count as the branch's.
        """
        paths = [path for path in branch if path in self.index and is_trailblaze_file(path)]
        mended = {}
        for path, entry in self.read_entries(paths).items():
            was_unmerged = 0 not in self.index[path] or path in self._resolved
            is_edited = was_unmerged and not self._is_committed(path, entry)
            if is_edited and self.is_legacy(path, entry) and not self._is_gits(path, entry):
                mended[path] = entry
        return mended

    def was_removed(self, path: str) -> bool:
        """Return whether the user has settled a conflict with `git rm`."""
        stages = self._resolved.get(path, {})
        if path in self.index or stages.get(1) == self._removal_mark or not _is_conflict(stages):
            return False
        # The recursive strategy leaves the same note for a file that it takes for renamed.
        edited = stages.get(2) or stages.get(3)
        for other, entries in (*self.index.items(), *self._resolved.items()):
            if other != path and entries.keys() >= {2, 3} and edited in entries.values():
                return False
        return True

    def _was_added(self, path: str, entry: TreeEntry) -> bool:
        """Return whether the user has staged this entry in place of a conflict, or of our merge."""
        stages = self._resolved.get(path, {})
        if stages.get(1) == entry or self.has_markers(path, entry):
            return False
        if stages.keys() == {1}:
            return True
        # The recursive strategy leaves the same note for a file that it has merged by itself.
        if not _is_conflict(stages):
            return False
        return self._is_committed(path, entry) or not self._is_gits(path, entry)

    def _is_committed(self, path: str, entry: TreeEntry | None) -> bool:
        """Return whether one of the sides has just this file there."""
        return entry is not None and any(entry == side.get(path) for side in self._sides)

    def is_by_hand(self, path: str, entry: TreeEntry | None) -> bool:
        """Return whether a path, which now holds `entry`, is as the user has decided."""
        stages = self.index.get(path, {})
        if entry is None and os.path.isdir(self._scratch.root / path):
            return any((self._scratch.root / path).iterdir())
        is_committed = self._is_committed(path, entry)
        if is_committed and self.is_legacy(path, entry):
            return False  # to keep a legacy file is to leave it for `convert`
        is_unmerged = bool(stages) and 0 not in stages
        if is_unmerged and entry is None:
            return stages.keys() != {1} and not self._is_gits(path, None)
        if not is_unmerged and stages.get(0) != entry:
            return True
        if entry is None:
            is_ours = self._resolved.get(path, {}).get(1) == self._removal_mark
            return self.was_removed(path) or not (is_ours or self._is_gits(path, None))
        if not is_unmerged and self._was_added(path, entry):
            return True
        if self._resolved.get(path, {}).get(1) == entry:
            return False  # an earlier run has written it
        if stages.keys() >= {2, 3} and not self.has_markers(path, entry):
            # Git leaves no markers in what it takes for binary, such as an encrypted file.
            alike = [replay for replay in self._replays if replay.unmerged.get(path) == stages]
            return all(self._scratch.list_files(tree).get(path) != entry for tree, _ in alike)
        return not is_committed and not self._is_gits(path, entry)

    def is_legacy(self, path: str, entry: TreeEntry | None) -> bool:
        if entry is None or not is_trailblaze_file(path):
            return False
        try:
            return is_legacy(path, self._read(path, entry))
        except Refusal:
            return False

    def has_markers(self, path: str, entry: TreeEntry | None) -> bool:
        return entry is not None and b"<" in _MARKER.findall(self._read(path, entry))

    def is_alike(self, path: str, one: TreeEntry | None, other: TreeEntry | None) -> bool:
        """Return whether two versions of a file differ at most in the labels of their markers."""
        if one is None or other is None or one == other:
            return one == other
        if one.mode != other.mode or not self.has_markers(path, one):
            return False
        return _MARKER.sub(rb"\1", self._read(path, one)) == _MARKER.sub(
            rb"\1", self._read(path, other)
        )

    def _is_gits(self, path: str, entry: TreeEntry | None) -> bool:
        """Return whether git's merge has left the path so."""
        if any(self.is_alike(path, entry, files.get(path)) for files in self._noted_result):
            return True
        for replay in self._replays:
            if self.is_alike(path, entry, self._scratch.list_files(replay.tree).get(path)):
                return True
        return False

    @cached_property
    def _noted_result(self) -> list[Listing]:
        """The files as git's default strategy has left them. The others note nothing."""
        tree = find_tree(self._scratch.root, "AUTO_MERGE")
        return [self._scratch.list_files(tree)] if tree else []

    @cached_property
    def _replays(self) -> list[MergedTree]:
        """What the recursive strategy leaves, with and without rename detection."""
        replays = []
        for option in ("--find-renames", "--no-renames"):
            merged = self._scratch.merge(
                self._base, self._ours, self._theirs, ["ours", "theirs"], [option]
            )
            replays.append(merged)
        return replays

    def _read(self, path: str, entry: TreeEntry) -> bytes:
        if not entry.is_regular:
            return b""
        return self._scratch.read(path, entry)


def _is_conflict(stages: Stages) -> bool:
    return len(stages) >= 2 and len(set(stages.values())) == len(stages)


def spread(paths: Iterable[str], groups: Collection[set[str]]) -> set[str]:
    """Return the paths, with all that are joined to one of them through the groups."""
    found = set(paths)
    while True:
        more = [group for group in groups if not found.isdisjoint(group) and not group <= found]
        if not more:
            return found
        found.update(*more)
