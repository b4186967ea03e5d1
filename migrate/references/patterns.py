"""Paths, globs and regular expressions, and the files of the repository that they select."""

from __future__ import annotations

import posixpath
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from migrate.references.spelling import ELSEWHERE, ROOT, UNKNOWN, Spelling

# In a glob only ** matches a slash. In a wildcard * does too, as in `find -path` and `case`.
Syntax = Literal["glob", "wildcard", "regex", "suffix", "substring"]

WILDCARD = re.compile(rf"[*?\[{UNKNOWN}]|\{{[^{{}}]*,|[@+!]\(")
_POSIX_CLASSES = {"alpha": "a-zA-Z", "alnum": "a-zA-Z0-9", "lower": "a-z", "space": r"\s"}
_TEMPORARY = ("/tmp/", "/var/", "/dev/", "/private/", "/sdcard/", "/data/", "~")


@dataclass(frozen=True)
class Pattern:
    """A path or a pattern, as one tool reads it.

    `start` is the directory that a glob starts in, or "" where the script does not say.
    With `of_name`, it is compared with each file's name and not with its path.
    """

    spelling: Spelling
    syntax: Syntax = "glob"
    start: str = ""
    of_name: bool = False

    @property
    def name_start(self) -> int:
        """Return the index in its text at which the file's name begins."""
        return self.spelling.text.replace("[^/]", "[^_]").rfind("/") + 1

    @property
    def name(self) -> str:
        return self.spelling.text[self.name_start :]

    @property
    def path(self) -> str:
        return join_path(self.start, self.spelling.text)

    @property
    def is_exact(self) -> bool:
        """Return whether it is the path of one file, though its start may be unknown."""
        is_path = self.syntax == "glob" and not self.of_name
        return is_path and not WILDCARD.search(self.spelling.text.lstrip(UNKNOWN))

    @property
    def names_directory(self) -> bool:
        """Return whether it spells a directory, which ties it to some trails and not to any."""
        directories = self.path.split("/")[:-1]
        return any(re.search(r"\w", name) and not WILDCARD.search(name) for name in directories)


@dataclass(frozen=True)
class AnyOf:
    """The files that one of several selects, each once, as with `-name A -o -name B`."""

    parts: tuple[Selector, ...]


@dataclass(frozen=True)
class AllOf:
    """The files that all `parts` select, and none of `without`. With no part, any file."""

    parts: tuple[Selector, ...] = ()
    without: tuple[Selector, ...] = ()


@dataclass(frozen=True)
class Listed:
    """The paths in a list that a script reads. They are repaired in that list, not here."""

    place: Spelling  # the list's name in the script
    paths: tuple[str, ...]


Selector = Pattern | AnyOf | AllOf | Listed


def find_patterns(selector: Selector, leaves_out: bool = False) -> Iterator[tuple[Pattern, bool]]:
    """Yield each pattern in a selector, and whether it leaves files out."""
    if isinstance(selector, Pattern):
        yield selector, leaves_out
    elif isinstance(selector, Listed):
        yield Pattern(selector.place), leaves_out
    else:
        for part in selector.parts:
            yield from find_patterns(part, leaves_out)
    if isinstance(selector, AllOf):
        for part in selector.without:
            yield from find_patterns(part, not leaves_out)


def join_path(start: str, path: str) -> str:
    """Return where `path` leads from `start`."""
    if not start or path.startswith(("/", "~", ROOT, UNKNOWN, ELSEWHERE)):
        return path
    return f"{start}/{path}"


def upwards(directory: str) -> list[str]:
    """Return the directory and each one above it, up to the root, which is ""."""
    directories = [directory]
    while directories[-1]:
        directories.append(posixpath.dirname(directories[-1]))
    return directories


class FileSet:
    """Paths from the repository's root, among which a pattern is quickly looked up."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = frozenset(paths)
        self._by_part: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            for part in set(path.split("/")):
                self._by_part[part].append(path)
        self.glob = cache(self._glob)
        self.test = cache(self._test)

    @property
    def parts(self) -> Collection[str]:
        """Return the name of every file and directory."""
        return self._by_part.keys()

    @cached_property
    def directories(self) -> set[str]:
        directories = {""}
        for path in self.paths:
            directory = posixpath.dirname(path)
            while directory not in directories:
                directories.add(directory)
                directory = posixpath.dirname(directory)
        return directories

    def _glob(self, glob: str) -> frozenset[str]:
        """Return the files that a glob from the root selects."""
        if glob in self.paths:  # also one with brackets in its name
            return frozenset([glob])
        if not WILDCARD.search(glob):
            return frozenset()
        candidates: Collection[str] = self.paths
        if not re.search(r"[{(][^})]*/", glob):  # in {a/b/c,d}, b is no part of every match
            for part in glob.split("/"):
                if not WILDCARD.search(part):
                    candidates = min(candidates, self._by_part.get(part, ()), key=len)
        if not candidates:
            return frozenset()
        return frozenset(filter(_compile_glob(glob).match, candidates))

    def _test(self, text: str, syntax: Syntax, of_name: bool, home: str) -> frozenset[str]:
        """Return the files that pass a test, in any spelling that a script in `home` may see."""
        search = _compile_test(text, syntax).search
        if of_name:
            return frozenset(path for path in self.paths if search(posixpath.basename(path)))
        passed = set()
        for path in self.paths:
            if search(path) or search(f"./{path}") or search(path.removeprefix(f"{home}/")):
                passed.add(path)
        return frozenset(passed)


def find_start(path: str, home: str, files: FileSet) -> tuple[int, str] | None:
    """Decide where a glob starts that is written in a file of the directory `home`.

    Return how many of its first parts to drop, and what to put in their place. Return None if
    it leads out of the repository.
    """
    if ELSEWHERE in path or path.startswith(_TEMPORARY):
        return None
    parts = path.split("/")
    if parts[0] == ROOT:
        return 1, ""
    if not parts[0]:
        # An absolute path, as inside a container: /workspace/trails/pay/ios.trail.yaml.
        for count in range(2, len(parts) - 1):
            if parts[count] in files.directories:
                return count, ""
        return 1, ""
    dropped = 0
    while parts[dropped] == UNKNOWN and dropped < len(parts) - 1:
        dropped += 1
    first = next((part for part in parts[dropped:] if part != "."), "")
    is_name = first == parts[-1]
    if "**" in first or (dropped and (is_name or WILDCARD.search(first))):
        return dropped, "**"

    # A script runs in its own directory, or in one above it.
    rest = "/".join(parts[dropped:])
    for base in upwards(home):
        if files.glob(to_glob(base, rest)):
            return dropped, base
    directory = posixpath.dirname(WILDCARD.split(rest)[0])
    if is_name and WILDCARD.search(first):
        return dropped, home
    if directory.strip("./"):
        for base in upwards(home):
            if posixpath.normpath(posixpath.join(base, directory)) in files.directories:
                return dropped, base
    # It starts somewhere else, as the path of an Android asset does.
    while parts[dropped] in (".", "..") and dropped < len(parts) - 1:
        dropped += 1
    return dropped, "**"


def to_glob(base: str, path: str) -> str:
    """Return the glob from the root for a path below `base`, with its unknown parts."""
    parts = []
    for part in posixpath.normpath(posixpath.join(base, path.lstrip("/"))).split("/"):
        if part == UNKNOWN:
            parts.append("*/**")  # one directory or several
        elif part.startswith("**") and part != "**":
            parts.append(f"**/{part[1:]}")  # GitHub's `trails/**.yaml`
        else:
            parts.append(re.sub(rf"\**{UNKNOWN}[*{UNKNOWN}]*", "*", part))
    return "/".join(parts)


def matches(text: str, pattern: str, syntax: Syntax) -> bool:
    return bool(_compile_test(pattern, syntax).search(text))


@cache
def _compile_glob(text: str) -> re.Pattern[str]:
    from wcmatch import glob

    flags = glob.BRACE | glob.EXTGLOB | glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    try:
        expressions, _ = glob.translate(text, flags=flags)
    except Exception:  # wcmatch has no public class for a pattern that is past its limit
        expressions = []
    return _compile_any(expressions)


@cache
def _compile_test(text: str, syntax: Syntax) -> re.Pattern[str]:
    text = text.removeprefix(f"{ROOT}/")
    if syntax == "regex":
        return _compile_any([text.replace(UNKNOWN, ".*")])
    if syntax in ("suffix", "substring"):
        literal = ".*".join(map(re.escape, text.split(UNKNOWN)))
        if syntax == "suffix":
            literal += r"\Z"
        return re.compile(literal)
    from wcmatch import fnmatch

    flags = fnmatch.BRACE | fnmatch.EXTMATCH | fnmatch.DOTMATCH | fnmatch.FORCEUNIX
    try:
        expressions, _ = fnmatch.translate(text.replace(UNKNOWN, "*"), flags=flags)
    except Exception:  # as above
        expressions = []
    return _compile_any(expressions)


def _compile_any(expressions: Sequence[str]) -> re.Pattern[str]:
    """Return the expressions as one. One that Python cannot read matches nothing."""
    nothing = "(?!)"
    expression = "|".join(expressions) or nothing
    expression = re.sub(r"\[:(\w+):\]", lambda found: _POSIX_CLASSES.get(found[1], ""), expression)
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(expression)
    except (re.error, RecursionError, OverflowError):
        return re.compile(nothing)
