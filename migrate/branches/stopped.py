"""Redo, from its three commits, the migration's part of a merge that git has stopped in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from migrate.branches.by_hand import WorkingFiles, spread
from migrate.branches.carry import (
    CarriedMerge,
    CommittedSides,
    compare_listings,
    find_sides,
    list_differing,
    merge_sides,
)
from migrate.branches.formats import is_trailblaze_file
from migrate.branches.install import defer_signals, install, list_stages, read_index
from migrate.branches.operation import Operation
from migrate.findings import Finding, finding
from migrate.workspace.revision import Listing, ScratchTree, open_scratch


def finish_operation(
    root: Path, operation: Operation, flags: Mapping[str, object], patch_root: Path, *, writes: bool
) -> CarriedMerge | None:
    """Carry the legacy edits into the operation. Return None if there is nothing of that to do."""
    with open_scratch(root) as scratch:
        sides = find_sides(scratch, operation, flags)
        if not sides.migrated:
            return None
        return _StoppedMerge(scratch, operation, sides, flags).finish(patch_root, writes)


def refuse_unknown_merge(root: Path) -> CarriedMerge | None:
    """Return an error for each unmerged legacy file of an operation whose commits are unknown.

    A plain conversion would let all of that file win, and so undo the other side's edits.
    """
    message = (
        "Git has this file unmerged, but has not noted between which commits. Abort, and merge "
        "with `trail-migrate merge`. To let all of this file win instead, `git add` it."
    )
    findings = []
    for path, stages in read_index(root).items():
        is_deleted_by_one = len(stages) == 2 and 1 in stages
        if is_deleted_by_one and is_trailblaze_file(path) and (root / path).is_file():
            findings.append(finding("merge-conflict", path, 1, message))
    if not findings:
        return None
    return CarriedMerge("", findings=findings, unmerged={found.path for found in findings})


class _StoppedMerge:
    """The merge as it should be, beside the user's files as they are."""

    def __init__(
        self,
        scratch: ScratchTree,
        operation: Operation,
        sides: CommittedSides,
        flags: Mapping[str, object],
    ) -> None:
        self._scratch = scratch
        self._operation = operation
        base, ours, theirs = sides.trees
        if sides.main_is_ours:
            ours, theirs = theirs, ours
        self._working = WorkingFiles(scratch, base, ours, theirs)

        on_branch = scratch.list_files(sides.trees.branch)
        self._mended = self._working.find_mended(on_branch)
        if self._mended:
            branch = scratch.build({**on_branch, **self._mended})
            sides = replace(sides, trees=replace(sides.trees, branch=branch))
        self._sides = sides
        self._converted, self._result = merge_sides(scratch, sides, operation.label, flags)
        self._files = scratch.list_files(self._result.merged.tree)
        self._concerned = self._list_concerned()
        self._on_disk = self._working.read_entries(self._concerned)

    def finish(self, patch_root: Path, writes: bool) -> CarriedMerge | None:
        paths = {path for path in self._concerned if not self._is_fresh_recording(path)}
        left = spread(filter(self._is_by_hand, paths), self._result.groups)
        paths -= left
        pending = {path for path in paths if not self._is_done(path)}
        unmerged = paths.intersection(self._result.merged.unmerged)

        findings = self._report_unresolved(left)
        for found in self._result.findings:
            is_new_warning = pending and found.severity != "error" and found.path not in left
            if found.path in unmerged or is_new_warning:
                findings.append(found)
        if not pending and not findings:
            return None

        on_main = self._scratch.list_files(self._sides.trees.main)
        carried = compare_listings(_pick(on_main, paths), _pick(self._files, paths))
        command, settings = self._operation.command, self._converted.settings
        done = CarriedMerge(command, settings, findings, carried, unmerged)
        if writes:
            with defer_signals():
                install(self._scratch, self._result.merged, pending)
        else:
            old, new = _pick(self._on_disk, pending), _pick(self._files, pending)
            done.patch = self._scratch.diff(old, new, patch_root)
        return done

    def _list_concerned(self) -> set[str]:
        """Return the paths that the migration bears on. Git's merge of any other file stands."""
        sides, converted = self._sides, self._converted
        committed: set[str] = set()
        concerned = {*sides.formats.branch, *sides.formats.main, *converted.held}
        for old, new in zip(sides.trees, converted.trees, strict=True):
            files = self._scratch.list_files(old)
            committed.update(files)
            concerned |= list_differing(files, self._scratch.list_files(new))
        concerned.update(self._files.keys() - committed)
        concerned.update(found.path for found in converted.findings if found.severity == "error")
        for path, stages in self._working.index.items():
            # Git may have moved a file of the branch after a directory that it takes for renamed.
            is_misplaced = path not in committed and 0 not in stages
            is_half_installed = stages.keys() == {1}  # by a `merge` that failed
            if is_misplaced or is_half_installed:
                concerned.add(path)
        return concerned

    def _is_fresh_recording(self, path: str) -> bool:
        """Return whether a file is untracked, at a name that the merge has no use for."""
        return path in self._on_disk and path not in self._working.index and path not in self._files

    def _is_by_hand(self, path: str) -> bool:
        entry = self._on_disk.get(path)
        if entry is None and self._working.was_removed(path):
            return True
        if path in self._mended or self._working.is_alike(path, entry, self._files.get(path)):
            return False
        return self._working.is_by_hand(path, entry)

    def _is_done(self, path: str) -> bool:
        """Return whether both the disk and the index have a path as the merge does."""
        if not self._working.is_alike(path, self._on_disk.get(path), self._files.get(path)):
            return False
        wanted = list_stages(self._result.merged, self._files, path)
        return self._working.index.get(path, {}) == wanted

    def _report_unresolved(self, left: set[str]) -> list[Finding]:
        """Return an error for each unresolved file of the tests that are left to the user."""
        findings = []
        for path, entry in _pick(self._on_disk, left).items():
            if self._working.has_markers(path, entry):
                message = "This file still has conflict markers. Choose between them."
            elif path not in self._files and self._working.is_legacy(path, entry):
                message = (
                    "Its test was edited by hand during the merge, so it is left as it is. "
                    "Once the unified file has this file's edits, remove it with `git rm`."
                )
            else:
                continue
            findings.append(finding("merge-conflict", path, 1, message))
        return findings


def _pick(files: Listing, paths: set[str]) -> Listing:
    return {path: files[path] for path in paths & files.keys()}
