"""Tell what is ignored. No other module asks git about that, or reads a `.gitignore`.

In a work tree, git answers. The `.gitignore` files are read only where it cannot: outside a work
tree, and in an ignored directory that the user named, since whoever names it wants what is in it.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from migrate.workspace import git
from migrate.workspace.files import read_content
from migrate.workspace.paths import make_relative, to_nfc

_UNTRACKED = "? "  # the tag that `ls-files -t` gives such a path. Every tag is as long


class IgnoreRule(NamedTuple):
    """A line of an ignore file, as git reports it."""

    source: str  # from the top of the work tree, unless the file is outside it
    line: int
    pattern: str

    @property
    def ignores(self) -> bool:
        return not self.pattern.startswith("!")


class IgnoreFilter(Protocol):
    """Tells a walk which entries of a directory are ignored."""

    def ignores(self, location: str, is_directory: bool) -> bool:
        """Return whether the entry itself is ignored, whatever holds for its directory."""

    def enter(self, directory: str) -> IgnoreFilter:
        """Return the filter for the entries of a directory that has a `.gitignore`."""


def find_ignored(root: Path, paths: Iterable[str], starts: Collection[Path]) -> set[str]:
    """Return those of the paths that a commit would leave out. They need not exist.

    Git is asked once for each work tree. Elsewhere, the `.gitignore` files count from the nearest
    of `starts` downward, as they do in a walk.
    """
    ignored: set[str] = set()
    for prefix, names in git.group_by_repository(root, paths).items():
        found = _find_ignored_by_git(root / prefix, names)
        if found is None:
            found = find_ignored_by_patterns(root / prefix, names, starts)
        ignored.update(prefix + name for name in found)
    return ignored


def make_filters(tops: Mapping[Path, Path | None]) -> dict[Path, IgnoreFilter]:
    """Return the filter for each start of a walk, given the top of its work tree."""
    starts_by_top = defaultdict(list)
    for start, top in tops.items():
        if top is not None:
            starts_by_top[top].append(start)
    filters: dict[Path, IgnoreFilter] = {}
    for top, starts in starts_by_top.items():
        with suppress(git.GitError):
            filters.update(_make_git_filters(top, starts))
    for start, top in tops.items():
        if start not in filters:
            filters[start] = _inherit_patterns(start, top)
    return filters


def _list_covered(top: Path, directory: str) -> set[str]:
    """Return the files and directories there that a rule covers, in NFC. Raises GitError."""
    paths = {_strip_tag(entry).rstrip("/") for entry in _list_tagged(top, directory)}
    # Git also lists a directory that no rule covers, if all that it holds is ignored.
    parents = {posixpath.dirname(path) for path in paths}
    return {to_nfc(path) for path in paths - parents}


def list_tracked_though_covered(top: Path, directory: str = "") -> Sequence[str]:
    """Return the files there that an ignore rule covers in vain, because git tracks them."""
    try:
        entries = _list_tagged(top, directory)
    except git.GitError:
        return []
    return [_strip_tag(entry) for entry in entries if not entry.startswith(_UNTRACKED)]


def _list_tagged(top: Path, directory: str) -> Sequence[str]:
    """Return each path there that a rule covers, after a tag that says if git tracks it."""
    options = ["-t", "--ignored", "--exclude-standard", "--cached", "--others", "--directory"]
    return git.list_files(top, *options, *git.limit_to(directory))


def _strip_tag(entry: str) -> str:
    return entry[len(_UNTRACKED) :]


def find_outside_checkout(patterns_file: Path, paths: Iterable[str]) -> set[str]:
    """Return the paths that the patterns of a sparse checkout leave out.

    Git has a command for this only from 2.41. The patterns are written like ignore rules, but a
    match takes a path in, and the one nearest to the file decides.
    """
    if not patterns_file.is_file():
        return set()
    patterns = _PatternFilter(tuple(_read_patterns(patterns_file, start=0)))
    outside = set()
    for path in paths:
        place = path
        is_inside = patterns.decide(place, is_directory=False)
        while is_inside is None and "/" in place:
            place = posixpath.dirname(place)
            is_inside = patterns.decide(place, is_directory=True)
        if not is_inside:
            outside.add(path)
    return outside


def find_rules(
    top: Path, paths: Iterable[str], options: Sequence[str] = ()
) -> dict[str, IgnoreRule]:
    """Return the deciding rule of each path that has one. Raises GitError.

    `options` go before git's command.
    """
    paths = list(paths)
    if not paths:
        return {}
    # With the index, git would search all of it for each path. `./` keeps a `:` from being magic.
    command = ["check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"]
    fields = git.query(top, [*options, *command], [f"./{path}" for path in paths])
    rules = {}
    for number, path in enumerate(paths):
        source, line, pattern, _ = fields[4 * number : 4 * number + 4]
        if source:
            rules[path] = IgnoreRule(source, int(line), pattern)
    return rules


def _find_covered(top: Path, paths: Iterable[str]) -> set[str]:
    """Return the paths that an ignore rule covers, tracked or not. Raises GitError."""
    return {path for path, rule in find_rules(top, paths).items() if rule.ignores}


def _find_ignored_by_git(top: Path, paths: list[str]) -> set[str] | None:
    """Return the paths that are covered and not tracked, or None if git cannot say."""
    if not git.is_repository(top):
        return None
    try:
        covered = _find_covered(top, paths)
    except git.GitError:
        return None
    if not covered:
        return covered
    tracked = {to_nfc(path) for path in list_tracked_though_covered(top)}
    return {path for path in covered if to_nfc(path) not in tracked}


def find_ignored_by_patterns(
    root: Path, paths: Iterable[str], starts: Collection[Path]
) -> set[str]:
    """Do as `find_ignored` without git."""

    @cache
    def make_filter_inside(directory: Path) -> _PatternFilter | None:
        """Return the filter for a directory's entries, or None if it is ignored as a whole."""
        if directory in all_starts:
            return _inherit_patterns(directory, git.find_work_tree(directory)).enter(str(directory))
        if all_starts.isdisjoint(directory.parents):
            return _PatternFilter()
        outer = make_filter_inside(directory.parent)
        if outer is None or outer.ignores(str(directory), is_directory=True):
            return None
        return outer.enter(str(directory))

    all_starts = set(starts)
    ignored = set()
    for path in paths:
        place = root / path
        patterns = make_filter_inside(place.parent)
        if patterns is None or patterns.ignores(str(place), is_directory=False):
            ignored.add(path)
    return ignored


class _GitFilter(NamedTuple):
    covered: frozenset[str]  # absolute, in NFC

    def ignores(self, location: str, is_directory: bool) -> bool:
        return bool(self.covered) and to_nfc(location) in self.covered

    def enter(self, directory: str) -> _GitFilter:
        return self


def _make_git_filters(top: Path, starts: list[Path]) -> dict[Path, IgnoreFilter]:
    """Return a filter for each start that is not itself ignored. Raises GitError."""
    paths = {start: make_relative(str(start), top) for start in starts}
    hidden = _find_covered(top, [path for path in paths.values() if path])
    visible = [start for start in starts if paths[start] not in hidden]
    if not visible:
        return {}
    covered = _list_covered(top, make_relative(os.path.commonpath(visible), top))
    prefix = to_nfc(os.path.join(top, ""))
    locations = frozenset(prefix + path.replace("/", os.sep) for path in covered)
    return dict.fromkeys(visible, _GitFilter(locations))


class _IgnorePattern(NamedTuple):
    start: int  # where the part below its `.gitignore` begins, in an absolute path
    regex: re.Pattern[str]
    ignores: bool
    directories_only: bool


class _PatternFilter(NamedTuple):
    patterns: tuple[_IgnorePattern, ...] = ()  # the one that takes precedence comes first

    def ignores(self, location: str, is_directory: bool) -> bool:
        return bool(self.decide(location, is_directory))

    def decide(self, location: str, is_directory: bool) -> bool | None:
        """Return whether the pattern that matches the entry ignores it, or None if none matches."""
        for pattern in self.patterns:
            if pattern.directories_only and not is_directory:
                continue
            match = pattern.regex.search(location[pattern.start :].replace(os.sep, "/"))
            # pathspec sets a group when the pattern only matched a directory above the entry.
            if match and match.lastgroup is None:
                return pattern.ignores
        return None

    def enter(self, directory: str) -> _PatternFilter:
        start = len(os.path.join(directory, ""))
        own = _read_patterns(Path(directory, ".gitignore"), start)
        return _PatternFilter((*own, *self.patterns))


def _inherit_patterns(directory: Path, top: Path | None) -> _PatternFilter:
    """Return the patterns of the directories above `directory`, from the work tree's top down."""
    inherited = _PatternFilter()
    if top is None or not directory.is_relative_to(top):
        return inherited
    current = top
    for name in directory.relative_to(top).parts:
        inherited = inherited.enter(str(current))
        current /= name
        if inherited.ignores(str(current), is_directory=True):
            inherited = _PatternFilter()  # whoever names an ignored directory wants what is in it
    return inherited


def _read_patterns(file: Path, start: int) -> list[_IgnorePattern]:
    """Return the patterns of an ignore file, the last line first."""
    content = read_content(file.parent, file.name)
    if not isinstance(content, bytes):
        return []
    patterns = []
    for line in reversed(os.fsdecode(content).removeprefix("\ufeff").splitlines()):
        if line and not line.startswith("#"):
            patterns += _compile_line(line, start)
    return patterns


def _compile_line(line: str, start: int) -> list[_IgnorePattern]:
    """Return the pattern of one line, or none if the line is blank or malformed."""
    from pathspec import GitIgnoreSpec

    directories_only = line.rstrip().endswith("/")
    if directories_only:
        line = line.rstrip()[:-1]
    try:
        spec = GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return []  # git passes over a malformed line too
    for pattern in spec.patterns:
        if pattern.include is not None and pattern.regex is not None:
            return [_IgnorePattern(start, pattern.regex, pattern.include, directories_only)]
    return []
