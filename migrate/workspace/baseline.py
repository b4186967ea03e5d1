"""The files as they were before the migration: in another directory, or in git."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import MANIFESTS, kind_of
from migrate.findings import Finding, finding
from migrate.settings.load import UsageError
from migrate.workspace.discover import common_directory
from migrate.workspace.files import read_content
from migrate.workspace.git import GitError, is_repository, work_tree
from migrate.workspace.names import Speller
from migrate.workspace.revision import Revision, entries_of, tree_of
from migrate.workspace.scan import Scanner, relative
from migrate.workspace.sparse import not_checked_out

ReadContent = Callable[[str], bytes | Finding]


class Baseline(NamedTuple):
    """The old files, each by the path that it would have in the new tree. It can be pickled."""

    paths: frozenset[str]
    read: ReadContent
    definitions: frozenset[str] = frozenset()  # manifests and tool files, which `read` serves too
    findings: tuple[Finding, ...] = ()  # changed files that a sparse checkout hides


@contextmanager
def open_baseline(against: str, places: Sequence[Path], root: Path) -> Iterator[Baseline]:
    in_git, is_directory = work_tree(root) is not None, os.path.isdir(against)
    try:
        tree = tree_of(root, against) if in_git else None
    except GitError:
        if not is_directory:
            raise
        tree = None
    if tree and is_directory:
        raise UsageError(
            f"{against!r} is both a directory and a git revision. Write ./{against} or {against}^0."
        )
    if is_directory:
        yield _directory(Speller()(Path(against).resolve()), places, root)
    elif tree:
        with _revision(tree, places, root) as baseline:
            yield baseline
    elif in_git:
        raise UsageError(
            f"{against!r} is neither a directory nor a revision that git knows here. "
            "In a shallow clone, fetch it first."
        )
    else:
        raise UsageError(f"{against!r} is no directory, and {root} is not in a git repository")


@contextmanager
def _revision(tree: str, places: Sequence[Path], root: Path) -> Iterator[Baseline]:
    for top in set(map(work_tree, places)) - {root, None}:
        raise UsageError(f"{top} is another repository, with its own revisions. Verify it apart.")
    entries = entries_of(root, tree, _is_compared)
    absent = not_checked_out(root, entries)
    message = (
        "The file has changed, but the sparse checkout hides it, so it is not verified. "
        "Add its directory with `git sparse-checkout add`."
    )
    changed = (entry.path for entry in absent if absent[entry] and _is_test(entry.path))
    findings = tuple(
        finding("not-checked-out", path, 1, message)
        for path in changed
        if any(map((root / path).is_relative_to, places))
    )
    stored = _on_disk(root)
    present = {stored(entry.path): entry for entry in entries if entry not in absent}
    with closing(Revision(root, tree, present)) as revision:
        yield _baseline(present, revision.read)._replace(findings=findings)


def _directory(given: Path, places: Sequence[Path], root: Path) -> Baseline:
    common = common_directory(places)
    old = _counterpart(given, common)
    if old == common:
        raise UsageError("--against names the files that are to be verified. Name the old copy.")
    prefix, stored = Path(relative(str(common), root)), _on_disk(root)

    def unreadable(directory: str, error: OSError) -> None:
        raise error  # passing over it would pass over its tests

    # A copy may have lost the `.git` of a nested repository, so today's tree says where they are.
    tops, judged = cache(work_tree), set(map(work_tree, places))
    counterparts = (
        old / top.relative_to(common) for top in judged if top and common in top.parents
    )
    starts = [old, *filter(is_repository, counterparts)]
    scanner = Scanner(starts)
    locations = {
        stored((prefix / relative(entry.path, old)).as_posix()): entry.path
        for start in starts
        for entry, ignored in scanner.entries(start, True, (str(common),), unreadable)
        if _is_compared(entry.name) and not ignored and not os.path.isdir(entry)
        if tops((common / relative(entry.path, old)).parent) in {*judged, tops(common)}
    }
    baseline = _baseline(locations, partial(_read_copy, locations))
    if not baseline.paths:
        raise UsageError(
            f"{os.path.relpath(old)!r} holds no trail, shortcut, trailhead or waypoint, so there "
            "is nothing to compare with. Give --against a copy of the files as they were."
        )
    return baseline


def _baseline(paths: Iterable[str], read: ReadContent) -> Baseline:
    everything = frozenset(paths)
    tests = frozenset(filter(_is_test, everything))
    return Baseline(tests, read, everything - tests)


def _is_test(path: str) -> bool:
    return kind_of(path.rpartition("/")[2]) is not None


def _is_compared(name: str) -> bool:
    return _is_test(name) or name in MANIFESTS or name.endswith(".tool.yaml")


def _on_disk(root: Path) -> Callable[[str], str]:
    """Gives an old path the letter case and the accents that it has in today's directories."""
    spelled = Speller()
    directory_at = cache(lambda path: relative(str(spelled(root / path)), root))

    def stored(path: str) -> str:
        if not path.isascii():
            return relative(str(spelled(root / path)), root)
        directory, name = posixpath.split(path)
        return posixpath.join(directory_at(directory), name)

    return stored


def _read_copy(locations: Mapping[str, str], path: str) -> bytes | Finding:
    return read_content(*os.path.split(locations[path]))


def _counterpart(given: Path, common: Path) -> Path:
    """The directory in `given` that stands for `common`.

    `given` is a copy of the PATHs' directory or of one above it: whichever looks more alike.
    """
    names = set(os.listdir(common))
    candidates = (given / common.relative_to(above) for above in (common, *common.parents))
    others = [place for place in candidates if place.is_dir() and place != common]
    return max(reversed(others), key=lambda p: len(names & set(os.listdir(p))), default=common)
