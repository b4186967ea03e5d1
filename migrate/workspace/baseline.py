"""The files as they were before the migration: in another directory, or in git."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import kind_of
from migrate.findings import Finding
from migrate.settings.load import UsageError
from migrate.workspace.discover import common_directory, relative, scan
from migrate.workspace.files import read_content
from migrate.workspace.git import work_tree
from migrate.workspace.revision import Revision, tree_of


class Baseline(NamedTuple):
    """Each old file has the path that it would have in the new tree."""

    paths: frozenset[str]
    read: Callable[[str], bytes | Finding]


@contextmanager
def open_baseline(against: str, places: Sequence[Path], root: Path) -> Iterator[Baseline]:
    in_git = work_tree(root) is not None
    tree = tree_of(root, against) if in_git else None
    if tree and os.path.isdir(against):
        raise UsageError(
            f"{against!r} is both a directory and a git revision. Write ./{against} or {against}^0."
        )
    if os.path.isdir(against):
        yield _directory(Path(against).resolve(), common_directory(places), root)
    elif tree:
        with Revision(root, tree) as revision:
            yield Baseline(frozenset(revision.entries), revision.read)
    elif in_git:
        raise UsageError(
            f"{against!r} is neither a directory nor a revision that git knows here. "
            "In a shallow clone, fetch it first."
        )
    else:
        raise UsageError(f"{against!r} is no directory, and {root} is not in a git repository")


def _directory(given: Path, common: Path, root: Path) -> Baseline:
    old = _counterpart(given, common)
    if old == common:
        raise UsageError("--against names the files that are to be verified. Name the old copy.")
    prefix = Path(relative(str(common), root))

    def unreadable(directory: str, error: OSError) -> None:
        raise error  # passing over it would pass over its tests

    locations = {
        (prefix / relative(entry.path, old)).as_posix(): entry.path
        for entry, ignored in scan(old, work_tree(old), True, (str(common),), unreadable)
        if kind_of(entry.name) and not ignored and not os.path.isdir(entry)
    }
    if not locations:
        raise UsageError(
            f"{os.path.relpath(old)!r} holds no trail, shortcut, trailhead or waypoint, so there "
            "is nothing to compare with. Give --against a copy of the files as they were."
        )
    return Baseline(
        frozenset(locations), lambda path: read_content(*os.path.split(locations[path]))
    )


def _counterpart(given: Path, common: Path) -> Path:
    """`given` is a copy of the PATHs' directory or of one above it: whichever looks more alike."""
    names = set(os.listdir(common))
    candidates = (given / common.relative_to(above) for above in (common, *common.parents))
    others = [place for place in candidates if place.is_dir() and place != common]
    return max(reversed(others), key=lambda p: len(names & set(os.listdir(p))), default=common)
