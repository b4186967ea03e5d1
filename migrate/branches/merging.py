"""`merge REF`: carry a branch's legacy edits across the migration, in a merge that git notes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from migrate.branches.converting import ConvertedSides, convert_sides
from migrate.branches.files import Labels
from migrate.branches.install import defer_signals, install
from migrate.branches.operation import Operation, find_bases, find_commit, prepare_merge
from migrate.branches.settings import Flags, find_migration_settings
from migrate.branches.sides import CommittedSides, find_changed_paths, find_sides
from migrate.branches.trees import TreeMerge, TreeMerger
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


def merge_ref(root: Path, ref: str, flags: Flags) -> CarriedMerge:
    """Merge a ref into HEAD, and leave the commit to the user. Raises UsageError or GitError."""
    operation = prepare_merge(root, ref)
    is_up_to_date = operation.theirs in operation.bases
    is_fast_forward = git.find_head(root) in operation.bases
    if is_up_to_date or is_fast_forward:
        _run_git_merge(root, operation)
        # With `merge.ff = false`, git makes a merge even of a fast-forward.
        command = "merge" if find_commit(root, "MERGE_HEAD") else ""
        return CarriedMerge(command, load_settings(root, flags))

    with open_scratch(root) as scratch:
        base = make_base_tree(scratch, operation.bases, flags)
        sides = find_sides(scratch, operation, base, "HEAD")
        converted, result = merge_sides(scratch, sides, operation.label, flags)
        merged = result.merged
        merged_files = scratch.list_files(merged.tree)
        carried = describe_changes(scratch.list_files(sides.trees.main), merged_files)
        paths = find_changed_paths(scratch.list_files("HEAD"), merged_files).union(merged.unmerged)
        try:
            # This only asks whether a file that git does not track, or watch, is in the way.
            git.run(root, ["read-tree", "--dry-run", "-m", "-u", "HEAD", merged.tree])
        except git.GitError as error:
            raise UsageError(f"{error} Nothing was changed.") from None
        with defer_signals():
            # This strategy changes no file. It has git note the merge, and write its message.
            _run_git_merge(root, operation, "--no-ff", "--strategy=ours")
            install(scratch, merged, paths)
    return CarriedMerge("merge", converted.settings, result.findings, carried, set(merged.unmerged))


def _run_git_merge(root: Path, operation: Operation, *options: str) -> None:
    """Run `git merge --no-commit`. Raises GitError if it refuses."""
    git.run(root, ["merge", "--no-commit", "--no-squash", *options, operation.label])
    is_merged = operation.theirs in find_bases(root, "HEAD", operation.theirs)
    if not is_merged and find_commit(root, "MERGE_HEAD") != operation.theirs:
        raise git.GitError(f"git refuses the merge. `git merge {operation.label}` says why.")


def make_base_tree(scratch: ScratchTree, bases: Sequence[str], flags: Flags) -> str:
    """Return the tree of the merge base. Several are merged, as git does, markers and all."""
    if not bases:
        return scratch.build({})
    tree = find_tree(scratch.root, bases[0]) or bases[0]
    for other in bases[1:]:
        operation = Operation("merge", find_bases(scratch.root, bases[0], other), other, "base")
        older_base = make_base_tree(scratch, operation.bases, flags)
        sides = find_sides(scratch, operation, older_base, tree)
        _, result = merge_sides(scratch, sides, operation.label, flags)
        tree = result.merged.tree
    return tree


def merge_sides(
    scratch: ScratchTree, sides: CommittedSides, their_label: str, flags: Flags
) -> tuple[ConvertedSides, TreeMerge]:
    """Return the converted trees, and their merge."""
    settings = find_migration_settings(scratch, sides, flags)
    if sides.migrated:
        converted = convert_sides(scratch, sides, settings)
    else:
        converted = ConvertedSides(sides.trees, settings)
    labels = Labels("HEAD", their_label, sides.main_is_ours)
    return converted, TreeMerger(scratch, converted, labels).merge()


def describe_changes(old: Listing, new: Listing) -> dict[str, str]:
    """Return "create", "modify" or "delete" for each path that differs."""
    actions = {}
    for path in sorted(find_changed_paths(old, new)):
        if path not in old:
            actions[path] = "create"
        elif path in new:
            actions[path] = "modify"
        else:
            actions[path] = "delete"
    return actions
