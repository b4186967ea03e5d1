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

from migrate.branches.devices import collect_classifiers, list_keyed_maps
from migrate.branches.operation import FinishedOperation
from migrate.conversion import kind_of
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import ALL, FALLBACK_NAME, UNIFIED_NAME, Lineage, stem_of
from migrate.phrasing import join_names
from migrate.proof.reader import Action, read_for_replay
from migrate.source import Document, read
from migrate.workspace import git


def find_revived_tests(
    root: Path, operation: FinishedOperation, paths: Collection[str], lineage: Lineage
) -> list[Finding]:
    """Return an error for each trail.yaml of `paths` that runs what one side had deleted."""
    base = _list_trails(root, operation.base)
    sides = {commit: _list_trails(root, commit) for commit in (operation.ours, operation.theirs)}
    findings = []
    for path in paths:
        directory, name = posixpath.split(path)
        if name != UNIFIED_NAME:
            continue
        names_by_side = {commit: trails[directory] for commit, trails in sides.items()}
        gone_on_both = base[directory].difference(*names_by_side.values())
        has_migrated_side = any(UNIFIED_NAME in names for names in names_by_side.values())
        if not gone_on_both or not has_migrated_side:
            continue
        for commit, names in names_by_side.items():
            if (UNIFIED_NAME in names) != (UNIFIED_NAME in base[directory]):
                continue  # it has migrated the files, or deleted trail.yaml, for which git stops
            if names:
                revived = _find_revived_files(root, path, commit, gone_on_both, names, lineage)
                what, remedy = join_names(revived), "Remove those recordings again"
            else:
                what, remedy = "this test", "Delete it again with `git rm`"
            if what:
                findings.append(_report_revived(path, what, remedy, operation.command))
                break
    return findings


def _report_revived(path: str, what: str, remedy: str, command: str) -> Finding:
    message = (
        f"One side of the last `git {command}` had deleted {what}, which the other side's "
        f"migration has brought back. {remedy}, or undo the {command} and use "
        "`trail-migrate merge`."
    )
    return finding("revived-test", path, 1, message)


def _find_revived_files(
    root: Path, path: str, side: str, gone: set[str], kept: set[str], lineage: Lineage
) -> list[str]:
    """Return those of the `gone` files that the side has deleted, and that live on in the trail.

    `kept` are the names that the side has in that directory.
    """
    own_keys: set[str] = set()
    fallback = None
    try:
        merged = read(path, (root / path).read_bytes())
        if UNIFIED_NAME in kept:
            own = read(path, git.read_committed(root, side, path))
            own_keys = collect_classifiers(own.data) - {ALL}
        elif FALLBACK_NAME in kept:
            fallback_path = posixpath.join(posixpath.dirname(path), FALLBACK_NAME)
            fallback = read(fallback_path, git.read_committed(root, side, fallback_path))
    except (Refusal, OSError):
        return []  # the conversion reports it
    kept_devices = {*own_keys, *map(stem_of, kept)}
    revived = []
    for name in sorted(gone):
        device = stem_of(name)
        if lineage.winner(own_keys, device):
            continue  # the side has migrated this file
        if fallback and _trace(fallback, device, lineage) == _trace(merged, device, lineage):
            continue  # it has keys only so that it runs what blaze.yaml gives it
        if _has_own_entry(device, merged, kept_devices, lineage):
            revived.append(name)
    return revived


def _trace(trail: Document, device: str, lineage: Lineage) -> list[Action]:
    return read_for_replay(trail).trace(device, lineage).actions


def _has_own_entry(device: str, trail: Document, others: set[str], lineage: Lineage) -> bool:
    """Return whether the device has something in the trail that no other of its family has.

    Once its own file is gone, an iPad rightly runs what `ios` or `ios-iphone` runs.
    """
    family = lineage.chain(device)[-1:]
    relatives = [other for other in others if lineage.winner(family, other)]
    for keyed in list_keyed_maps(trail.data):
        key = lineage.winner(keyed, device)
        if key is None or key == ALL:
            continue
        relatives_keys = {lineage.winner(keyed, other) for other in relatives}
        if not any(other is not None and keyed[other] == keyed[key] for other in relatives_keys):
            return True
    return False


def _list_trails(root: Path, commit: str) -> dict[str, set[str]]:
    """Return the names of a commit's trail files, by directory."""
    directories = defaultdict(set)
    for path in git.query(root, ["ls-tree", "-r", "-z", "--name-only", commit]):
        directory, name = posixpath.split(path)
        if kind_of(name) == "trails":
            directories[directory].add(name)
    return directories
