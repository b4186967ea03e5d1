"""Carry a branch's legacy edits across the migration, in a merge that the user asks for."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from migrate.branches.converting import ConvertedSides, convert_sides, read_main_settings
from migrate.branches.files import Labels
from migrate.branches.formats import list_migrated, read_formats
from migrate.branches.install import defer_signals, install
from migrate.branches.operation import Operation, find_bases, find_commit, prepare_merge
from migrate.branches.trees import TreeMerge, TreeMerger
from migrate.branches.unsaved import MigrationReplay, find_migration
from migrate.branches.versions import Versions
from migrate.findings import Finding
from migrate.settings.load import UsageError, load_settings
from migrate.settings.table import Settings
from migrate.workspace import git
from migrate.workspace.revision import Listing, ScratchTree, find_tree, open_scratch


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
class CommittedSides:
    """The trees of a merge as they were committed, and which side has migrated."""

    trees: Versions[str]
    main_is_ours: bool
    migrated: Sequence[str]  # main's unified files; none if no side has migrated
    formats: Versions[dict[str, bool]]
    migration: str = ""  # the commit that migrated them, if main's history shows it


def merge_ref(root: Path, ref: str, flags: Mapping[str, object]) -> CarriedMerge:
    """Merge a ref into HEAD, and leave the commit to the user. Raises UsageError or GitError."""
    operation = prepare_merge(root, ref)
    if {operation.theirs, git.head(root)}.intersection(operation.bases):
        _run_git_merge(root, operation)
        # With `merge.ff = false`, git makes a merge even of a fast-forward.
        command = "merge" if find_commit(root, "MERGE_HEAD") else ""
        return CarriedMerge(command, load_settings(root, flags))

    with open_scratch(root) as scratch:
        sides = find_sides(scratch, operation, flags)
        converted, result = merge_sides(scratch, sides, operation.label, flags)
        before, after = scratch.list_files("HEAD"), scratch.list_files(result.merged.tree)
        paths = list_differing(before, after) | result.merged.unmerged.keys()
        try:
            # This only asks whether a file that git does not track, or watch, is in the way.
            git.run(root, ["read-tree", "--dry-run", "-m", "-u", "HEAD", result.merged.tree])
        except git.GitError as error:
            raise UsageError(f"{error} Nothing was changed.") from None
        with defer_signals():
            # This strategy changes no file. It has git note the merge, and write its message.
            _run_git_merge(root, operation, "--no-ff", "--strategy=ours")
            install(scratch, result.merged, paths)
        carried = compare_listings(scratch.list_files(sides.trees.main), after)
    return CarriedMerge(
        operation.command, converted.settings, result.findings, carried, set(result.merged.unmerged)
    )


def _run_git_merge(root: Path, operation: Operation, *options: str) -> None:
    """Run `git merge --no-commit`. Raises GitError if it refuses."""
    git.run(root, ["merge", "--no-commit", "--no-squash", *options, operation.label])
    is_merged = operation.theirs in find_bases(root, "HEAD", operation.theirs)
    if not is_merged and find_commit(root, "MERGE_HEAD") != operation.theirs:
        raise git.GitError(f"git refuses the merge. `git merge {operation.label}` says why.")


def find_sides(
    scratch: ScratchTree, operation: Operation, flags: Mapping[str, object], ours: str = "HEAD"
) -> CommittedSides:
    """Return the operation's trees. Main is the side that has migrated more, or else theirs."""
    trees = [_make_base(scratch, operation.bases, flags)]
    for commit in (ours, operation.theirs):
        trees.append(find_tree(scratch.root, commit) or commit)
    base, mine, theirs = read_formats(scratch, trees)
    by_us, by_them = list_migrated(base, mine), list_migrated(base, theirs)
    if operation.command in ("rebase", "cherry-pick") and not by_us and not by_them:
        by_them = list_migrated(mine, base)  # a commit from after the migration is picked
    if len(by_us) > len(by_them):
        swapped = Versions(trees[0], trees[2], trees[1])
        sides = CommittedSides(swapped, True, by_us, Versions(base, theirs, mine))
        main, branch = ours, operation.theirs
    else:
        sides = CommittedSides(Versions(*trees), False, by_them, Versions(base, mine, theirs))
        main, branch = operation.theirs, ours
    # Where several bases are merged, ours is a tree, which has no history.
    if sides.migrated and find_commit(scratch.root, ours):
        migration = find_migration(scratch, [main, f"^{branch}"], sides.migrated)
        sides = replace(sides, migration=migration)
    return sides


def _make_base(scratch: ScratchTree, bases: Sequence[str], flags: Mapping[str, object]) -> str:
    """Return the tree of the merge base. Several are merged, as git does, markers and all."""
    if not bases:
        return scratch.build({})
    tree = find_tree(scratch.root, bases[0]) or bases[0]
    for other in bases[1:]:
        inner = Operation("merge", find_bases(scratch.root, bases[0], other), other, "base")
        _, result = merge_sides(scratch, find_sides(scratch, inner, flags, tree), "base", flags)
        tree = result.merged.tree
    return tree


def merge_sides(
    scratch: ScratchTree, sides: CommittedSides, label: str, flags: Mapping[str, object]
) -> tuple[ConvertedSides, TreeMerge]:
    """Return the converted trees, and their merge. `label` is the name of their side."""
    # The settings are those nearest to what was migrated, wherever the command runs.
    directory = posixpath.commonpath([posixpath.dirname(path) for path in sides.migrated] or [""])
    if sides.migration:
        flags = MigrationReplay(scratch, sides.migration, directory).complete_flags(flags)
    settings = read_main_settings(scratch, sides.trees.main, directory, flags)
    converted = ConvertedSides(sides.trees, settings)
    if sides.migrated:
        converted = convert_sides(scratch, sides.trees, sides.formats, settings)
    labels = Labels("HEAD", label, sides.main_is_ours)
    return converted, TreeMerger(scratch, converted, labels).merge()


def list_differing(one: Listing, other: Listing) -> set[str]:
    return {path for path, _ in one.items() ^ other.items()}


def compare_listings(old: Listing, new: Listing) -> dict[str, str]:
    """Return "create", "modify" or "delete" for each path that differs."""
    actions = {}
    for path in sorted(list_differing(old, new)):
        if path not in old:
            actions[path] = "create"
        elif path in new:
            actions[path] = "modify"
        else:
            actions[path] = "delete"
    return actions
