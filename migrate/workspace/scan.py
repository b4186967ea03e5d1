"""Walking directories without entering what is ignored, linked or another repository."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path

from migrate.workspace import git
from migrate.workspace.files import is_sidecar
from migrate.workspace.ignore import Rules, is_ignored, rules_above, rules_inside, would_ignore


class Scanner:
    """Walks below `starts`. In a work tree git says what is ignored.

    The `.gitignore` files are read only where git has no answer: outside a work tree, and in
    an ignored directory that was named as a start, since whoever names it wants what is in it.
    """

    def __init__(self, starts: Iterable[Path]) -> None:
        self.repositories: set[str] = set()  # those that a walk met, and did not enter
        self._tops = {start: git.work_tree(start) for start in starts}
        self._covered: dict[Path, frozenset[str]] = {}
        self._rules: dict[str, Rules] = {}
        inside = defaultdict(list)
        for start, top in self._tops.items():
            if top:
                inside[top].append(start)
        self.tops = set(inside)  # the work trees of the starts
        for top, some in inside.items():
            self._ask_git(top, some)

    def entries(
        self,
        start: Path,
        deep: bool = True,
        skipped: Sequence[str] = (),
        unreadable: Callable[[str, OSError], None] | None = None,
    ) -> Iterator[tuple[os.DirEntry[str], bool]]:
        """All but directories and sidecars below `start`, each with whether it is ignored."""
        covered, first = self._covered.get(start), str(start)
        pending = [(first, rules_above(start, self._tops[start]) if covered is None else ())]
        while pending:
            directory, rules = pending.pop()
            try:
                with os.scandir(directory) as listing:
                    entries = sorted(listing, key=attrgetter("name"))
            except OSError as error:
                if unreadable:
                    unreadable(directory, error)
                continue
            names = {entry.name for entry in entries}
            if ".git" in names and directory != first and git.is_repository(directory):
                self.repositories.add(directory)
                continue
            if covered is None:
                rules = rules_inside(directory, rules) if ".gitignore" in names else rules
                self._rules[directory] = rules
            below = []
            for entry in entries:
                is_directory = entry.is_dir(follow_symlinks=False)
                if entry.name == ".git" or (is_sidecar(entry.name) and not is_directory):
                    continue
                if covered:
                    ignored = git.composed(entry.path) in covered
                else:
                    ignored = is_ignored(rules, entry.path, is_directory)
                if not is_directory:
                    yield entry, ignored
                elif deep and not ignored and entry.path not in skipped:
                    below.append((entry.path, rules))
            pending += reversed(below)

    def would_ignore(self, place: Path) -> bool:
        """Whether a file, which need not exist, is ignored where the walk has been."""
        start = next((up for up in place.parents if up in self._tops), None)
        if start in self._covered and (top := self._tops[start]):
            return bool(git.covered(top, [relative(str(place), top)]))
        return would_ignore(self._rules, str(place))

    def _ask_git(self, top: Path, starts: list[Path]) -> None:
        paths = {start: relative(str(start), top) for start in starts}
        hidden = git.covered(top, filter(None, paths.values()))
        if hidden is None or not (starts := [s for s in starts if paths[s] not in hidden]):
            return
        found = git.covered_below(top, relative(os.path.commonpath(starts), top))
        if found is not None:
            above = git.composed(os.path.join(top, ""))
            locations = frozenset(above + path.replace("/", os.sep) for path in found)
            self._covered.update(dict.fromkeys(starts, locations))


def scan(directories: Iterable[Path]) -> Iterator[tuple[os.DirEntry[str], bool]]:
    """The entries below all of the directories."""
    directories = list(directories)
    scanner = Scanner(directories)
    for directory in directories:
        yield from scanner.entries(directory)


def relative(location: str, root: Path) -> str:
    """The POSIX path of a location below `root`; `Path.relative_to` is many times slower."""
    return location[len(str(root)) :].lstrip(os.sep).replace(os.sep, "/")
