"""Tell from the formats of their files which side of a merge has migrated, and in which commit."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from migrate.branches.operation import Operation, find_commit
from migrate.branches.versions import Versions
from migrate.conversion import MANIFESTS, PACK, kind_of
from migrate.findings import Refusal
from migrate.model.keyed import read_keyed_file
from migrate.model.pack import PACKS
from migrate.model.reader import read_trail
from migrate.source import read
from migrate.workspace import git
from migrate.workspace.revision import Listing, ScratchTree, check_out, find_tree

Formats = dict[str, bool]  # for each path, whether the file is in a legacy format


@dataclass(frozen=True)
class CommittedSides:
    """The trees of a merge as they were committed, and which side has migrated."""

    trees: Versions[str]
    main_is_ours: bool
    formats: Versions[Formats]  # without the files that all three trees have alike
    migrated: Sequence[str]  # main's unified files; none if no side has migrated
    migration: str | None  # the commit that migrated them, if main's history shows it


def is_trailblaze_file(path: str) -> bool:
    """Return whether the path names a trail, a waypoint, an edge or a manifest."""
    name = posixpath.basename(path)
    return kind_of(name) is not None or name in MANIFESTS


def is_legacy(path: str, content: bytes) -> bool:
    """Return whether a file is in a format from before the migration. Raises Refusal."""
    name = posixpath.basename(path)
    if name in MANIFESTS:
        grandparent = posixpath.dirname(posixpath.dirname(path))  # `packs` in packs/shop/NAME
        return name == PACK or posixpath.basename(grandparent) == PACKS
    document = read(path, content)
    if kind_of(name) != "trails":
        return read_keyed_file(document).is_legacy
    if isinstance(document.data, list):
        return True
    return read_trail(document).format != "unified"


def find_changed_paths(one: Listing, other: Listing) -> set[str]:
    """Return the paths that two trees do not have alike."""
    return {path for path, _ in one.items() ^ other.items()}


def find_sides(scratch: ScratchTree, operation: Operation, base: str, ours: str) -> CommittedSides:
    """Return the sides of a merge into `ours`. `base` is the tree of the merge base.

    Main is the side that has migrated more files, or else theirs.
    """
    our_tree = find_tree(scratch.root, ours) or ours
    their_tree = find_tree(scratch.root, operation.theirs) or operation.theirs
    in_base, in_ours, in_theirs = _read_formats(scratch, [base, our_tree, their_tree])
    by_us, by_them = _list_migrated(in_base, in_ours), _list_migrated(in_base, in_theirs)
    if operation.command in ("rebase", "cherry-pick") and not by_us and not by_them:
        # A commit from after the migration is put on a legacy branch. Its parent has migrated too.
        by_them = _list_migrated(in_ours, in_base)

    main_is_ours = len(by_us) > len(by_them)
    if main_is_ours:
        main, branch, migrated = ours, operation.theirs, by_us
        trees = Versions(base, their_tree, our_tree)
        formats = Versions(in_base, in_theirs, in_ours)
    else:
        main, branch, migrated = operation.theirs, ours, by_them
        trees = Versions(base, our_tree, their_tree)
        formats = Versions(in_base, in_ours, in_theirs)

    migration = None
    # Where several merge bases are merged, ours is a tree, which has no history.
    if migrated and find_commit(scratch.root, ours):
        migration = _find_migration(scratch.root, main, branch, migrated)
    return CommittedSides(trees, main_is_ours, formats, migrated, migration)


def _read_formats(scratch: ScratchTree, trees: Sequence[str]) -> list[Formats]:
    """Return for each tree the formats of its files, but for those that all trees have alike."""
    first = scratch.list_files(trees[0])
    changed = set()
    for tree in trees[1:]:
        changed |= find_changed_paths(first, scratch.list_files(tree))

    def is_wanted(path: str) -> bool:
        return path in changed and is_trailblaze_file(path)

    all_formats = []
    for tree in trees:
        formats = {}
        with check_out(scratch.root, tree, is_wanted) as checkout:
            for path, location in checkout.locations.items():
                try:
                    formats[path] = is_legacy(path, Path(location).read_bytes())
                except (Refusal, OSError):
                    formats[path] = True  # no migration has written it
        all_formats.append(formats)
    return all_formats


def _list_migrated(old: Formats, new: Formats) -> list[str]:
    """Return the files that are new in the unified format, if any legacy file has gone.

    A side that only adds a unified test has not migrated.
    """
    legacy_before, legacy_now = _find_legacy_paths(old), _find_legacy_paths(new)
    if legacy_before <= legacy_now:
        return []
    unified_before = old.keys() - legacy_before
    unified_now = new.keys() - legacy_now
    return sorted(unified_now - unified_before)


def _find_legacy_paths(formats: Formats) -> set[str]:
    return {path for path in formats if formats[path]}


def _find_migration(root: Path, main: str, branch: str, migrated: Collection[str]) -> str | None:
    """Return the oldest of main's own commits that changed the most migrated files, if any."""
    command = ["log", "--reverse", "--no-merges", "--no-renames", "--raw", "-z", "--format=%H"]
    fields = iter(git.query(root, [*command, "--no-show-signature", main, f"^{branch}", "--"]))
    wanted = set(migrated)
    counts: Counter[str] = Counter()
    commit = ""
    for field in fields:
        is_change = field.lstrip().startswith(":")  # the next field is then its path
        if not is_change:
            commit = field.strip()
        elif next(fields) in wanted:
            counts[commit] += 1
    if not counts:
        return None
    return max(counts, key=lambda commit: counts[commit])
