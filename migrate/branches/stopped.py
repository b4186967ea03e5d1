"""`convert` in the middle of git's own merge, rebase or cherry-pick.

Git has merged legacy files with converted ones as text, so the working files cannot be trusted.
The merge is made again from its three commits, and replaces git's wherever the migration bears on
it. A test that the user has touched since git stopped is left alone.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from migrate.branches.install import (
    defer_signals,
    get_final_stages,
    install,
    make_removal_mark,
    read_index,
)
from migrate.branches.merging import CarriedMerge, describe_changes, make_base_tree, merge_sides
from migrate.branches.operation import Operation
from migrate.branches.settings import Flags
from migrate.branches.sides import (
    CommittedSides,
    find_changed_paths,
    find_sides,
    is_legacy,
    is_trailblaze_file,
)
from migrate.findings import Finding, Refusal, finding
from migrate.workspace import git
from migrate.workspace.revision import (
    BASE,
    MERGED,
    OURS,
    THEIRS,
    Listing,
    MergedTree,
    ScratchTree,
    Stages,
    TreeEntry,
    find_tree,
    open_scratch,
    parse_stages,
)

# A conflict marker, such as `<<<<<<< HEAD`. Its group is the sign. Its length and its label depend
# on the strategy, and on what was renamed.
_MARKER = re.compile(rb"^([<|=>])\1{6,}(?: .*|\r)?$", re.MULTILINE)


def finish_operation(
    root: Path, operation: Operation, flags: Flags, patch_root: Path, *, writes: bool
) -> CarriedMerge | None:
    """Carry the legacy edits into the operation. Return None if there is nothing of that to do."""
    with open_scratch(root) as scratch:
        base = make_base_tree(scratch, operation.bases, flags)
        sides = find_sides(scratch, operation, base, "HEAD")
        if not sides.migrated:
            return None
        return _StoppedMerge(scratch, operation, sides, flags).finish(patch_root, writes=writes)


def refuse_unknown_merge(root: Path) -> CarriedMerge | None:
    """Return an error for each unmerged legacy file of an operation whose commits are unknown.

    A plain conversion would let all of that file win, and so undo the other side's edits.
    """
    message = (
        "Git has this file unmerged, but has not noted between which commits. Abort, and merge "
        "with `trail-migrate merge`. To let all of this file win instead, `git add` it."
    )
    refusal = CarriedMerge("")
    for path, stages in read_index(root).items():
        is_deleted_by_one_side = stages.keys() in ({BASE, OURS}, {BASE, THEIRS})
        if is_deleted_by_one_side and is_trailblaze_file(path) and (root / path).is_file():
            refusal.findings.append(finding("merge-conflict", path, 1, message))
            refusal.unmerged.add(path)
    if not refusal.findings:
        return None
    return refusal


class _StoppedMerge:
    """The merge as it should be, beside the user's files as they are."""

    def __init__(
        self, scratch: ScratchTree, operation: Operation, sides: CommittedSides, flags: Flags
    ) -> None:
        self._scratch = scratch
        self._operation = operation
        self._working = _WorkingFiles(scratch, sides)

        on_branch = scratch.list_files(sides.trees.branch)
        self._mended = self._working.find_mended_files(on_branch)
        if self._mended:
            branch = scratch.build({**on_branch, **self._mended})
            sides = replace(sides, trees=replace(sides.trees, branch=branch))
        self._sides = sides
        self._converted, self._result = merge_sides(scratch, sides, operation.label, flags)
        self._merged_files = scratch.list_files(self._result.merged.tree)
        self._affected = self._find_affected_paths()
        self._on_disk = self._working.read_entries(self._affected)

    def finish(self, patch_root: Path, *, writes: bool) -> CarriedMerge | None:
        """Install the merge, or else make its patch. Return None if nothing is left to do."""
        paths = {path for path in self._affected if not self._is_fresh_recording(path)}
        left_to_user = _add_groups(filter(self._is_users_choice, paths), self._result.groups)
        paths -= left_to_user
        pending = {path for path in paths if not self._is_installed(path)}
        unmerged = paths.intersection(self._result.merged.unmerged)

        findings = self._report_unresolved(left_to_user)
        for found in self._result.findings:
            # A warning is given only by the run that installs the merge.
            is_our_warning = found.severity != "error" and found.path not in left_to_user
            if (pending and is_our_warning) or found.path in unmerged:
                findings.append(found)
        if not pending and not findings:
            return None

        on_main = self._scratch.list_files(self._sides.trees.main)
        carried = describe_changes(_restrict(on_main, paths), _restrict(self._merged_files, paths))
        command, settings = self._operation.command, self._converted.settings
        done = CarriedMerge(command, settings, findings, carried, unmerged)
        if writes:
            with defer_signals():
                install(self._scratch, self._result.merged, pending)
        else:
            old, new = _restrict(self._on_disk, pending), _restrict(self._merged_files, pending)
            done.patch = self._scratch.diff(old, new, patch_root)
        return done

    def _find_affected_paths(self) -> set[str]:
        """Return the paths that the migration bears on. Git's merge of any other file stands."""
        sides, converted = self._sides, self._converted
        affected = {*sides.formats.branch, *sides.formats.main, *converted.held}
        committed: set[str] = set()
        for old_tree, new_tree in zip(sides.trees, converted.trees, strict=True):
            files = self._scratch.list_files(old_tree)
            committed.update(files)
            affected |= find_changed_paths(files, self._scratch.list_files(new_tree))
        affected.update(self._merged_files.keys() - committed)
        for found in converted.findings:
            if found.severity == "error":
                affected.add(found.path)
        for path, stages in self._working.index.items():
            # Git may have moved a file of the branch after a directory that it takes for renamed.
            is_misplaced = path not in committed and MERGED not in stages
            if is_misplaced or _is_mark(stages):
                affected.add(path)
        return affected

    def _is_fresh_recording(self, path: str) -> bool:
        """Return whether a file is untracked, at a name that the merge has no use for."""
        is_untracked = path in self._on_disk and path not in self._working.index
        return is_untracked and path not in self._merged_files

    def _is_users_choice(self, path: str) -> bool:
        """Return whether the user has decided on a path, so that the merge must leave it."""
        entry = self._on_disk.get(path)
        if entry is None and self._working.was_removed_by_user(path):
            return True
        if path in self._mended or self._is_on_disk_as_merged(path):
            return False
        if entry is None:
            return self._working.is_missing_by_choice(path)
        return self._working.is_present_by_choice(path, entry)

    def _is_on_disk_as_merged(self, path: str) -> bool:
        return self._working.are_alike(path, self._on_disk.get(path), self._merged_files.get(path))

    def _is_installed(self, path: str) -> bool:
        """Return whether both the disk and the index have a path as the merge does."""
        stages = get_final_stages(self._result.merged, self._merged_files, path)
        return self._working.index.get(path, {}) == stages and self._is_on_disk_as_merged(path)

    def _report_unresolved(self, left_to_user: set[str]) -> list[Finding]:
        """Return an error for each of the paths that still has markers, or is still legacy."""
        findings = []
        for path, entry in _restrict(self._on_disk, left_to_user).items():
            if self._working.has_markers(path, entry):
                message = "This file still has conflict markers. Choose between them."
            elif path not in self._merged_files and self._working.is_legacy(path, entry):
                message = (
                    "Its test was edited by hand during the merge, so it is left as it is. "
                    "Once the unified file has this file's edits, remove it with `git rm`."
                )
            else:
                continue
            findings.append(finding("merge-conflict", path, 1, message))
        return findings


class _WorkingFiles:
    """The user's files and index. Tells what git has left there from what the user has done since.

    There are two kinds of evidence. One is what git's merge gives for the same commits. The other
    is git's *resolve-undo* record, which has the stages of each path that was unmerged and no
    longer is, as after `git add`, `git rm` or `install`.
    """

    def __init__(self, scratch: ScratchTree, sides: CommittedSides) -> None:
        self._scratch = scratch
        self._base, self._ours, self._theirs = sides.trees.order_for_git(sides.main_is_ours)
        scratch.load(self._ours)  # whose attributes say how to read a file
        self.index = read_index(scratch.root)
        record = git.run(scratch.root, ["ls-files", "--resolve-undo", "-z"])
        self._resolve_undo = parse_stages(record)
        self._removal_mark = make_removal_mark(scratch.root)

    def read_entries(self, paths: Collection[str]) -> Listing:
        """Return those of the paths that are on the disk, as git would store them."""
        scratch = self._scratch
        files = dict(scratch.list_files(scratch.record(self._ours, scratch.root, paths)))
        for path, entry in git.read_index(scratch.root).items():
            if entry.is_sparse:
                files[path] = self.index[path][MERGED]  # the user has not deleted it
        return _restrict(files, paths)

    def find_mended_files(self, on_branch: Listing) -> Listing:
        """Return the branch's legacy files that the user has edited, and left legacy.

        That is how an error that held a test back is mended, so they count as the branch's.
        """
        paths = [path for path in on_branch if path in self.index and is_trailblaze_file(path)]
        mended = {}
        for path, entry in self.read_entries(paths).items():
            was_unmerged = MERGED not in self.index[path] or path in self._resolve_undo
            if not was_unmerged or self._is_committed(path, entry):
                continue
            if self.is_legacy(path, entry) and not self._is_gits_result(path, entry):
                mended[path] = entry
        return mended

    # Who has left a path as it is

    def is_missing_by_choice(self, path: str) -> bool:
        """Return whether it is the user's doing that the disk has no file at a path."""
        place = self._scratch.root / path
        if os.path.isdir(place):
            return any(place.iterdir())
        stages = self.index.get(path, {})
        if MERGED in stages:
            return True  # deleted, and not staged yet
        if _is_mark(stages):
            return False
        if not stages and self._was_installed(path, self._removal_mark):
            return False
        return not self._is_gits_result(path, None)

    def is_present_by_choice(self, path: str, entry: TreeEntry) -> bool:
        """Return whether it is the user's doing that the disk has this file at a path."""
        is_committed = self._is_committed(path, entry)
        if is_committed and self.is_legacy(path, entry):
            return False  # to keep a legacy file is to leave it for `convert`

        stages = self.index.get(path, {})
        is_unmerged = bool(stages) and MERGED not in stages
        if not is_unmerged:
            has_unstaged_edits = stages.get(MERGED) != entry
            if has_unstaged_edits or self._was_added_by_user(path, entry):
                return True
        if self._was_installed(path, entry):
            return False
        if OURS in stages and THEIRS in stages and not self.has_markers(path, entry):
            return not self._is_conflict_without_markers(path, entry)
        return not is_committed and not self._is_gits_result(path, entry)

    def was_removed_by_user(self, path: str) -> bool:
        """Return whether the user has resolved a conflict with `git rm`."""
        stages = self._resolve_undo.get(path, {})
        if path in self.index or not _is_conflict(stages):
            return False
        if self._was_installed(path, self._removal_mark):
            return False
        # The recursive strategy leaves the same record for a file that it takes for renamed. The
        # edited version is then a stage of the new path.
        edited = stages.get(OURS) or stages.get(THEIRS)
        for other_path, other_stages in (*self.index.items(), *self._resolve_undo.items()):
            has_both_sides = OURS in other_stages and THEIRS in other_stages
            if other_path != path and has_both_sides and edited in other_stages.values():
                return False
        return True

    def _was_added_by_user(self, path: str, entry: TreeEntry) -> bool:
        """Return whether the user has staged this file in place of a conflict, or of our merge."""
        if self._was_installed(path, entry) or self.has_markers(path, entry):
            return False
        stages = self._resolve_undo.get(path, {})
        if _is_mark(stages):
            return True  # an earlier run installed another content
        # The recursive strategy leaves a record too for a file that it has merged by itself.
        if not _is_conflict(stages):
            return False
        return self._is_committed(path, entry) or not self._is_gits_result(path, entry)

    def _was_installed(self, path: str, entry: TreeEntry) -> bool:
        """Return whether an earlier run has marked the path with this entry."""
        return self._resolve_undo.get(path, {}).get(BASE) == entry

    def _is_committed(self, path: str, entry: TreeEntry) -> bool:
        """Return whether one of the two sides has just this file there."""
        on_our_side = self._scratch.list_files(self._ours).get(path)
        on_their_side = self._scratch.list_files(self._theirs).get(path)
        return entry in (on_our_side, on_their_side)

    # What git's merge gives

    def _is_gits_result(self, path: str, entry: TreeEntry | None) -> bool:
        """Return whether git's merge leaves this file, or for None no file, at the path."""
        if self._auto_merge is not None and self._tree_has(self._auto_merge, path, entry):
            return True
        return any(self._tree_has(merge.tree, path, entry) for merge in self._recursive_merges)

    def _is_conflict_without_markers(self, path: str, entry: TreeEntry) -> bool:
        """Return whether git itself leaves this file for the conflict.

        It writes no markers into what it takes for binary, such as an encrypted file.
        """
        for merge in self._recursive_merges:
            has_same_conflict = merge.unmerged.get(path) == self.index[path]
            if has_same_conflict and self._scratch.list_files(merge.tree).get(path) == entry:
                return True
        return False

    @cached_property
    def _auto_merge(self) -> str | None:
        """The tree that git's default strategy has left in the work tree. No other notes one."""
        return find_tree(self._scratch.root, "AUTO_MERGE")

    @cached_property
    def _recursive_merges(self) -> list[MergedTree]:
        """What the recursive strategy leaves, with and without rename detection."""
        merges = []
        labels = ["ours", "theirs"]
        for option in ("--find-renames", "--no-renames"):
            merge = self._scratch.merge(self._base, self._ours, self._theirs, labels, [option])
            merges.append(merge)
        return merges

    def _tree_has(self, tree: str, path: str, entry: TreeEntry | None) -> bool:
        """Return whether a tree has this file at a path, whatever the labels of its markers."""
        return self.are_alike(path, entry, self._scratch.list_files(tree).get(path))

    # What a file holds

    def is_legacy(self, path: str, entry: TreeEntry) -> bool:
        if not is_trailblaze_file(path):
            return False
        try:
            return is_legacy(path, self._read(path, entry))
        except Refusal:
            return False

    def has_markers(self, path: str, entry: TreeEntry) -> bool:
        return b"<" in _MARKER.findall(self._read(path, entry))

    def are_alike(self, path: str, one: TreeEntry | None, other: TreeEntry | None) -> bool:
        """Return whether two versions of a file differ at most in the labels of their markers."""
        if one is None or other is None or one == other:
            return one == other
        if one.mode != other.mode or not self.has_markers(path, one):
            return False
        return self._read_without_labels(path, one) == self._read_without_labels(path, other)

    def _read_without_labels(self, path: str, entry: TreeEntry) -> bytes:
        return _MARKER.sub(rb"\1", self._read(path, entry))

    def _read(self, path: str, entry: TreeEntry) -> bytes:
        if not entry.is_regular:
            return b""
        return self._scratch.read(path, entry)


def _is_mark(stages: Stages) -> bool:
    """Return whether these are the stages that `install` gives a path while it writes."""
    return stages.keys() == {BASE}


def _is_conflict(stages: Stages) -> bool:
    """Return whether there are several stages, and all differ."""
    return len(stages) >= 2 and len(set(stages.values())) == len(stages)


def _restrict(files: Listing, paths: Iterable[str]) -> Listing:
    """Return those of the files that are at one of the paths."""
    return {path: files[path] for path in paths if path in files}


def _add_groups(paths: Iterable[str], groups: Collection[set[str]]) -> set[str]:
    """Return the paths with each group that has one of them, and so on until none is added."""
    found = set(paths)
    while True:
        count = len(found)
        for group in groups:
            if not found.isdisjoint(group):
                found |= group
        if len(found) == count:
            return found
