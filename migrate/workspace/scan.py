"""Walk directories without entering what is ignored, linked or another repository."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from migrate.workspace import git
from migrate.workspace.files import is_sidecar, is_temporary
from migrate.workspace.ignore import make_filters
from migrate.workspace.memo import reusable
from migrate.workspace.paths import make_relative

OnUnreadable = Callable[[str, OSError], None]


class _WalkedEntries(NamedTuple):
    """What one walk found, by paths from its root."""

    files: Sequence[str]
    links: Sequence[str]


class DirectoryWalker:
    """Walks below some directories, and asks git only once what is ignored there."""

    def __init__(self, starts: Iterable[Path]) -> None:
        tops = {start: git.find_work_tree(start) for start in starts}
        self._filters = make_filters(tops)
        self.tops = {top for top in tops.values() if top}  # the work trees of the starts
        self.repositories: set[str] = set()  # those that a walk met, and did not enter

    def walk(
        self,
        start: Path,
        *,
        deep: bool = True,
        skipped: Sequence[str] = (),
        on_unreadable: OnUnreadable | None = None,
    ) -> Iterator[tuple[os.DirEntry[str], bool]]:
        """Yield each file and link below `start`, with whether it is ignored."""
        first = str(start)
        pending = [(first, self._filters[start])]
        while pending:
            directory, ignore_filter = pending.pop()
            entries = _list_directory(directory, on_unreadable)
            names = {entry.name for entry in entries}
            if ".git" in names and directory != first and git.is_repository(directory):
                self.repositories.add(directory)
                continue
            if ".gitignore" in names:
                ignore_filter = ignore_filter.enter(directory)
            subdirectories = []
            for entry in entries:
                is_directory = entry.is_dir(follow_symlinks=False)
                if entry.name == ".git" or (is_sidecar(entry.name) and not is_directory):
                    continue
                is_ignored = ignore_filter.ignores(entry.path, is_directory)
                if not is_directory:
                    yield entry, is_ignored
                elif deep and not is_ignored and entry.path not in skipped:
                    subdirectories.append((entry.path, ignore_filter))
            pending += reversed(subdirectories)


def scan(directories: Iterable[Path]) -> Iterator[tuple[os.DirEntry[str], bool]]:
    """Yield each file and link below all of the directories, with whether it is ignored."""
    directories = list(directories)
    walker = DirectoryWalker(directories)
    for directory in directories:
        yield from walker.walk(directory)


def walk(root: Path, directories: Iterable[Path]) -> Sequence[str]:
    """Return the path from `root` of each regular file, or link to one, that is not ignored."""
    return _list_entries(root, tuple(directories)).files


def list_visible_files(top: Path, *, tracked_only: bool = False) -> Sequence[str]:
    """Return the files below `top` that are not ignored: git's list of them, or else a walk's.

    Git is many times faster. It also lists what is deleted, or hidden by a sparse checkout.
    """
    listed = git.list_unignored(top, tracked_only=tracked_only)
    if listed is None:
        return walk(top, [top])
    return listed


def list_links(root: Path, directories: Iterable[Path]) -> Sequence[str]:
    """Return the path from `root` of each symbolic link, also if it is ignored or dangles."""
    return _list_entries(root, tuple(directories)).links


@reusable
def _list_entries(root: Path, directories: tuple[Path, ...]) -> _WalkedEntries:
    files = []
    links = []
    for entry, is_ignored in scan(directories):
        if entry.is_symlink():
            links.append(make_relative(entry.path, root))
        if is_ignored or is_temporary(entry.name):
            continue
        # `entry.is_file()` needs no system call, but raises on a link that loops.
        is_file = os.path.isfile(entry) if entry.is_symlink() else entry.is_file()
        if is_file:
            files.append(make_relative(entry.path, root))
    return _WalkedEntries(files, links)


def fail_on_unreadable(directory: str, error: OSError) -> None:
    """Raise the error, for a walk that must not pass over a directory."""
    raise error


def _list_directory(directory: str, on_unreadable: OnUnreadable | None) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(directory) as listing:
            return sorted(listing, key=attrgetter("name"))
    except OSError as error:
        if on_unreadable:
            on_unreadable(directory, error)
        return []
