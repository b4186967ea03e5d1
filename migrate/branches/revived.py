"""Find the tests that git's own merge or rebase has just brought back.

If a branch deletes `pay/ios.trail.yaml` and main has migrated it, git sees that both sides deleted
the file. It has no conflict and does not stop, and main's `pay/trail.yaml` stays as it is.

They are reported and not deleted, since the user may have dropped the deleting commit on purpose.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from migrate.branches.devices import collect_classifiers
from migrate.branches.operation import FinishedOperation
from migrate.branches.versions import Versions
from migrate.conversion import kind_of
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import ALL, UNIFIED_NAME, Lineage, stem_of
from migrate.phrasing import join_names
from migrate.source import read
from migrate.workspace import git


def find_revived_tests(
    root: Path, operation: FinishedOperation, paths: Collection[str], lineage: Lineage
) -> list[Finding]:
    """Return an error for each trail.yaml of `paths` that runs what one side had deleted."""
    base = _list_trails(root, operation.base)
    ours, theirs = _list_trails(root, operation.ours), _list_trails(root, operation.theirs)
    findings = []
    for path in paths:
        directory, name = posixpath.split(path)
        if name != UNIFIED_NAME:
            continue
        on_branch, on_main = ours[directory], theirs[directory]
        if UNIFIED_NAME not in on_main:
            on_branch, on_main = on_main, on_branch
        deleted = _find_unseen_deletions(Versions(base[directory], on_branch, on_main))
        if not deleted:
            continue

        if on_branch:
            what = join_names(_find_revived_files(root, path, deleted, on_branch, lineage))
            remedy = "Remove those recordings again"
        else:
            what, remedy = "this test", "Delete it again"
        if what:
            message = (
                f"One side of the last `git {operation.command}` had deleted {what}, which the "
                f"other side's migration has brought back. {remedy}, or undo the "
                f"{operation.command} and use `trail-migrate merge`."
            )
            findings.append(finding("revived-test", path, 1, message))
    return findings


def _find_unseen_deletions(names: Versions[set[str]]) -> set[str]:
    """Return the names of a directory's files that the branch has deleted and main has migrated."""
    is_migrated = UNIFIED_NAME in names.main and UNIFIED_NAME not in names.base
    # A branch that has a new file there has renamed or split one, or has migrated too.
    has_only_deleted = names.branch < names.base
    if not is_migrated or not has_only_deleted:
        return set()
    return names.base - names.branch - names.main


def _find_revived_files(
    root: Path, path: str, deleted: set[str], kept: set[str], lineage: Lineage
) -> list[str]:
    """Return the names of the deleted files whose devices still have a key in the trail."""
    try:
        keys = collect_classifiers(read(path, (root / path).read_bytes()).data)
    except (Refusal, OSError):
        return []  # the conversion reports it
    # With `ios.trail.yaml` kept, the iPad rightly runs the key `ios` once its own file is gone.
    rightful_keys = {ALL, *map(stem_of, kept)}
    revived = []
    for name in sorted(deleted):
        key = lineage.winner(keys, stem_of(name))
        if key is not None and key not in rightful_keys:
            revived.append(name)
    return revived


def _list_trails(root: Path, commit: str) -> dict[str, set[str]]:
    """Return the names of a commit's trail files, by directory."""
    directories = defaultdict(set)
    for path in git.query(root, ["ls-tree", "-r", "-z", "--name-only", commit]):
        directory, name = posixpath.split(path)
        if kind_of(name) == "trails":
            directories[directory].add(name)
    return directories
