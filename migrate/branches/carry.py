"""Carry a branch's legacy edits across the migration: in a new merge, or in one of git's."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from migrate.branches.by_hand import WorkingFiles, spread
from migrate.branches.converting import ConvertedSides, convert_sides, read_main_settings
from migrate.branches.files import Labels
from migrate.branches.formats import is_trailblaze_file, list_migrated, read_formats
from migrate.branches.install import defer_signals, install, list_stages, read_index
from migrate.branches.operation import Operation, find_bases, find_commit, prepare_merge
from migrate.branches.scratch import Listing, ScratchTree, open_scratch
from migrate.branches.slots import Versions
from migrate.branches.trees import TreeMerge, TreeMerger
from migrate.findings import Finding, finding
from migrate.settings.load import UsageError, load_settings
from migrate.settings.table import Settings
from migrate.workspace import git
from migrate.workspace.revision import find_tree


@dataclass
class CarriedMerge:
    """What a merge has done, or in a preview would do."""

    command: str  # git's name for the operation; "" if none is under way
    settings: Settings = field(default_factory=Settings)
    findings: list[Finding] = field(default_factory=list)
    # How the merge differs from the migrated side: "create", "modify" or "delete", by path.
    carried: dict[str, str] = field(default_factory=dict)
    unmerged: set[str] = field(default_factory=set)
    patch: bytes = b""  # from the working files to the merge; only in a preview


@dataclass(frozen=True)
class _Sides:
    """The trees of a merge as they were committed, and which side has migrated."""

    trees: Versions[str]
    main_is_ours: bool
    migrated: Sequence[str]  # main's unified files; none if no side has migrated
    formats: Versions[dict[str, bool]]


def merge_ref(root: Path, ref: str, flags: Mapping[str, object]) -> CarriedMerge:
    """Merge a ref into HEAD, and leave the commit to the user. Raises UsageError or GitError."""
    operation = prepare_merge(root, ref)
    if {operation.theirs, git.head(root)}.intersection(operation.bases):
        _run_git_merge(root, operation)
        # With `merge.ff = false`, git makes a merge even of a fast-forward.
        command = "merge" if find_commit(root, "MERGE_HEAD") else ""
        return CarriedMerge(command, load_settings(root, flags))

    with open_scratch(root) as scratch:
        sides = _find_sides(scratch, operation, flags)
        converted, result = _merge_sides(scratch, sides, operation.label, flags)
        before, after = scratch.list_files("HEAD"), scratch.list_files(result.merged.tree)
        paths = _list_differing(before, after) | result.merged.unmerged.keys()
        try:
            # This only asks whether a file that git does not track, or watch, is in the way.
            git.run(root, ["read-tree", "--dry-run", "-m", "-u", "HEAD", result.merged.tree])
        except git.GitError as error:
            raise UsageError(f"{error} Nothing was changed.") from None
        with defer_signals():
            # This strategy changes no file. It has git note the merge, and write its message.
            _run_git_merge(root, operation, "--no-ff", "--strategy=ours")
            install(scratch, result.merged, paths)
        carried = _compare(scratch.list_files(sides.trees.main), after)
    return CarriedMerge(
        operation.command, converted.settings, result.findings, carried, set(result.merged.unmerged)
    )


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


def finish_operation(
    root: Path, operation: Operation, flags: Mapping[str, object], patch_root: Path, *, writes: bool
) -> CarriedMerge | None:
    """Redo from its three commits what the migration has to do with the merge that git is in.

    Return None if there is nothing of that kind to do.
    """
    with open_scratch(root) as scratch:
        sides = _find_sides(scratch, operation, flags)
        if not sides.migrated:
            return None
        base, ours, theirs = sides.trees
        if sides.main_is_ours:
            ours, theirs = theirs, ours
        working = WorkingFiles(scratch, base, ours, theirs)
        sides, mended = _add_mended_files(scratch, sides, working)
        converted, result = _merge_sides(scratch, sides, operation.label, flags)

        files = scratch.list_files(result.merged.tree)
        concerned = _list_concerned(scratch, sides, converted, working, files)
        on_disk = working.read_entries(concerned)
        pending = set()
        by_hand = set()
        for path in concerned:
            entry = on_disk.get(path)
            is_as_merged = working.is_alike(path, entry, files.get(path))
            is_staged = working.index.get(path, {}) == list_stages(result.merged, files, path)
            is_dropped = entry is None and working.was_removed(path)
            if is_dropped or not (is_as_merged or path in mended):
                is_fresh_recording = entry and path not in working.index and path not in files
                if is_fresh_recording:
                    continue
                if working.is_by_hand(path, entry):
                    by_hand.add(path)
            if not is_as_merged or not is_staged:
                pending.add(path)
        left = spread(by_hand, result.groups)
        pending -= left

        unmerged = result.merged.unmerged.keys() & concerned - left
        findings = _report_unfinished(left, on_disk, working, files)
        for found in result.findings:
            is_current = found.path in unmerged or (pending and found.severity != "error")
            if is_current and found.path not in left:
                findings.append(found)
        if not pending and not findings:
            return None

        carried = _compare(scratch.list_files(sides.trees.main), files)
        carried = {path: action for path, action in carried.items() if path in concerned - left}
        done = CarriedMerge(operation.command, converted.settings, findings, carried, unmerged)
        if writes:
            with defer_signals():
                install(scratch, result.merged, pending)
        else:
            done.patch = scratch.diff(_pick(on_disk, pending), _pick(files, pending), patch_root)
        return done


def _run_git_merge(root: Path, operation: Operation, *options: str) -> None:
    """Run `git merge --no-commit`. Raises GitError if it refuses."""
    git.run(root, ["merge", "--no-commit", "--no-squash", *options, operation.label])
    is_merged = operation.theirs in find_bases(root, "HEAD", operation.theirs)
    if not is_merged and find_commit(root, "MERGE_HEAD") != operation.theirs:
        raise git.GitError(f"git refuses the merge. `git merge {operation.label}` says why.")


def _find_sides(
    scratch: ScratchTree, operation: Operation, flags: Mapping[str, object], ours: str = "HEAD"
) -> _Sides:
    trees = [_make_base(scratch, operation.bases, flags)]
    for commit in (ours, operation.theirs):
        trees.append(find_tree(scratch.root, commit) or commit)
    base, mine, theirs = read_formats(scratch, trees)
    by_us, by_them = list_migrated(base, mine), list_migrated(base, theirs)
    if operation.command in ("rebase", "cherry-pick") and not by_us and not by_them:
        by_them = list_migrated(mine, base)  # a commit from after the migration is picked
    if len(by_us) > len(by_them):
        return _Sides(
            Versions(trees[0], trees[2], trees[1]), True, by_us, Versions(base, theirs, mine)
        )
    return _Sides(Versions(*trees), False, by_them, Versions(base, mine, theirs))


def _make_base(scratch: ScratchTree, bases: Sequence[str], flags: Mapping[str, object]) -> str:
    """Return the tree of the merge base. Several are merged, as git does, markers and all."""
    if not bases:
        return scratch.build({})
    tree = find_tree(scratch.root, bases[0]) or bases[0]
    for other in bases[1:]:
        inner = Operation("merge", find_bases(scratch.root, bases[0], other), other, "base")
        _, result = _merge_sides(scratch, _find_sides(scratch, inner, flags, tree), "base", flags)
        tree = result.merged.tree
    return tree


def _merge_sides(
    scratch: ScratchTree, sides: _Sides, label: str, flags: Mapping[str, object]
) -> tuple[ConvertedSides, TreeMerge]:
    # The settings are those nearest to what was migrated, wherever the command runs.
    directory = posixpath.commonpath([posixpath.dirname(path) for path in sides.migrated] or [""])
    settings = read_main_settings(scratch, sides.trees.main, directory, flags)
    converted = ConvertedSides(sides.trees, settings)
    if sides.migrated:
        converted = convert_sides(scratch, sides.trees, sides.formats, settings)
    labels = Labels("HEAD", label, sides.main_is_ours)
    return converted, TreeMerger(scratch, converted, labels).merge()


def _add_mended_files(
    scratch: ScratchTree, sides: _Sides, working: WorkingFiles
) -> tuple[_Sides, Listing]:
    base, branch, main = sides.trees
    files = scratch.list_files(branch)
    mended = working.find_mended(files)
    if mended:
        trees = Versions(base, scratch.build({**files, **mended}), main)
        sides = _Sides(trees, sides.main_is_ours, sides.migrated, sides.formats)
    return sides, mended


def _list_concerned(
    scratch: ScratchTree,
    sides: _Sides,
    converted: ConvertedSides,
    working: WorkingFiles,
    merged: Listing,
) -> set[str]:
    """Return the paths that the migration bears on. Git's merge of any other file stands."""
    committed: set[str] = set()
    concerned: set[str] = set()
    for old, new in zip(sides.trees, converted.trees, strict=True):
        files = scratch.list_files(old)
        committed.update(files)
        concerned |= _list_differing(files, scratch.list_files(new))
    concerned.update(filter(is_trailblaze_file, sides.formats.branch | sides.formats.main))
    concerned.update(converted.held, merged.keys() - committed)
    concerned.update(found.path for found in converted.findings if found.severity == "error")
    # Git may have moved a file of the branch after a directory that it takes for renamed.
    for path, stages in working.index.items():
        if path not in committed and 0 not in stages:
            concerned.add(path)
    return concerned


def _report_unfinished(
    left: set[str], on_disk: Listing, working: WorkingFiles, merged: Listing
) -> list[Finding]:
    """Return an error for each unresolved file of the tests that are left to the user."""
    findings = []
    for path in sorted(left & on_disk.keys()):
        if working.has_markers(path, on_disk[path]):
            message = "This file still has conflict markers. Choose between them."
        elif path not in merged and working.is_legacy(path, on_disk[path]):
            message = (
                "Its test was edited by hand during the merge, so it is left as it is. "
                "Once the unified file has this file's edits, remove it with `git rm`."
            )
        else:
            continue
        findings.append(finding("merge-conflict", path, 1, message))
    return findings


def _list_differing(one: Listing, other: Listing) -> set[str]:
    return {path for path, _ in one.items() ^ other.items()}


def _pick(files: Listing, paths: set[str]) -> Listing:
    return {path: files[path] for path in paths & files.keys()}


def _compare(old: Listing, new: Listing) -> dict[str, str]:
    actions = {}
    for path in sorted(_list_differing(old, new)):
        if path not in old:
            actions[path] = "create"
        elif path in new:
            actions[path] = "modify"
        else:
            actions[path] = "delete"
    return actions
