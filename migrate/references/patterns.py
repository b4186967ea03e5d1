"""Paths, globs and regular expressions, and the files of the repository that they select."""

from __future__ import annotations

import posixpath
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

from migrate.references.files import Span
from migrate.references.spelling import ELSEWHERE, ROOT, UNKNOWN, Spelling

# In a glob only ** matches a slash. In a wildcard * does too, as in `find -path` and `case`.
Syntax = Literal["glob", "wildcard", "regex", "suffix", "substring"]

# What makes a path match several: *, ?, [ab], {a,b}, @(a|b), or a part that is not known.
WILDCARD = re.compile(rf"[*?\[{UNKNOWN}]|\{{[^{{}}]*,|[@+!]\(")
_ANYWHERE = "**"
# The `[:alpha:]` of grep's `[[:alpha:]]`, which Python's regular expressions lack.
_POSIX_CLASSES = {"alpha": "a-zA-Z", "alnum": "a-zA-Z0-9", "lower": "a-z", "space": r"\s"}
_PLAIN_NAME = re.compile(r"\w[\w.-]*")
_MAX_CHECKOUT_DEPTH = 2  # as in repos/mobile/. A longer start is more likely another place's path
_OUTSIDE_REPOSITORY = ("/tmp/", "/var/", "/dev/", "/private/", "/sdcard/", "/data/", "~")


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
        # The slash in a regex's [^/] separates no directory.
        return self.spelling.text.replace("[^/]", "[^_]").rfind("/") + 1

    @property
    def name(self) -> str:
        return self.spelling.text[self.name_start :]

    @property
    def path(self) -> str:
        return join_path(self.start, self.spelling.text)

    @property
    def place(self) -> Span | None:
        """Return where its end is written. That leaves out a `$DIR` that is set on another line."""
        spans = [span for span in self.spelling.spans if span]
        if not spans:
            return None
        start, end = spans[-1]
        for span in reversed(spans):
            is_adjacent = start - 1 <= span.end <= end  # a quote may stand between the two
            if not is_adjacent:
                break
            start = min(start, span.start)
        return Span(start, end)

    @property
    def is_exact(self) -> bool:
        """Return whether it is the path of one file, though its start may be unknown."""
        is_path = self.syntax == "glob" and not self.of_name
        return is_path and not WILDCARD.search(self.spelling.text.lstrip(UNKNOWN))

    @property
    def names_directory(self) -> bool:
        """Return whether it names a directory, as `pay/*.yaml` does and `*/*.yaml` does not."""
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

    name: Spelling  # the list's name in the script
    paths: tuple[str, ...]


Selector = Pattern | AnyOf | AllOf | Listed


def combine(included: Iterable[Selector], excluded: Iterable[Selector]) -> Selector:
    """Return the files that one of `included` selects, and none of `excluded`."""
    return AllOf((AnyOf(tuple(included)),), without=tuple(excluded))


def list_patterns(selector: Selector) -> list[Pattern]:
    """Return every pattern in a selector. The name of a list counts as one."""
    if isinstance(selector, Pattern):
        return [selector]
    if isinstance(selector, Listed):
        return [Pattern(selector.name)]
    parts = selector.parts
    if isinstance(selector, AllOf):
        parts += selector.without
    patterns = []
    for part in parts:
        patterns += list_patterns(part)
    return patterns


def list_exclusions(selector: Selector, is_negated: bool = False) -> list[Pattern]:
    """Return the patterns that leave files out, as that of `! -name ios.trail.yaml` does."""
    if isinstance(selector, Pattern | Listed):
        return list_patterns(selector) if is_negated else []
    patterns = []
    for part in selector.parts:
        patterns += list_exclusions(part, is_negated)
    if isinstance(selector, AllOf):
        for part in selector.without:
            patterns += list_exclusions(part, not is_negated)
    return patterns


def has_list(selector: Selector) -> bool:
    """Return whether some of the files come from a list that the script reads."""
    if isinstance(selector, Pattern | Listed):
        return isinstance(selector, Listed)
    return any(map(has_list, selector.parts))


def join_path(start: str, path: str) -> str:
    """Return where `path` leads from `start`."""
    if not start or path.startswith(("/", "~", ROOT, UNKNOWN, ELSEWHERE)):
        return path
    return f"{start}/{path}"


def spell_from_root(directory: str) -> str:
    """Return a directory of the repository as the start of a path. "" is the root."""
    return f"{ROOT}/{directory}".rstrip("/")


def _list_with_ancestors(directory: str) -> list[str]:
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
        # Only the files below the glob's rarest plain name, such as `pay`, need be tried.
        candidates: Collection[str] = self.paths
        has_slash_in_choice = re.search(r"[{(][^})]*/", glob)
        if not has_slash_in_choice:  # in {a/b/c,d}, b is no part of every match
            for part in glob.split("/"):
                if not WILDCARD.search(part):
                    candidates = min(candidates, self._by_part.get(part, ()), key=len)
        if not candidates:
            return frozenset()
        return frozenset(filter(_compile_glob(glob).match, candidates))

    def _test(self, text: str, syntax: Syntax, of_name: bool, home: str) -> frozenset[str]:
        """Return the files that pass a test, such as that of `grep` or `case`.

        A script in `home` may see a path from the root, with `./` before it, or from `home`.
        """
        search = _compile_test(text, syntax).search
        if of_name:
            return frozenset(path for path in self.paths if search(posixpath.basename(path)))
        passed = set()
        for path in self.paths:
            if search(path) or search(f"./{path}") or search(path.removeprefix(f"{home}/")):
                passed.add(path)
        return frozenset(passed)


class Anchor(NamedTuple):
    """Where a path starts: the directory `base` takes the place of its first `dropped` parts."""

    dropped: int
    base: str

    @property
    def is_anywhere(self) -> bool:
        return self.base == _ANYWHERE

    def make_glob(self, path: str) -> str:
        """Return the glob from the root for a path that starts here."""
        rest = path.split("/")[self.dropped :]
        return to_glob(self.base, "/".join(rest))


def find_anchor(path: str, home: str, files: FileSet) -> Anchor | None:
    """Return where a path starts that is written in a file of the directory `home`.

    Return None if it leads out of the repository.
    """
    if ELSEWHERE in path or path.startswith(_OUTSIDE_REPOSITORY):
        return None
    parts = path.split("/")
    if parts[0] == ROOT:
        return Anchor(1, "")
    if not parts[0]:
        # An absolute path, as inside a container: /workspace/trails/pay/ios.trail.yaml. The
        # repository begins at the first part that is one of its top directories.
        for count in range(2, len(parts) - 1):
            if parts[count] in files.directories:
                return Anchor(count, "")
        return Anchor(1, "")

    dropped = 0
    while parts[dropped] == UNKNOWN and dropped < len(parts) - 1:
        dropped += 1
    named_parts = [part for part in parts[dropped:] if part != "."]
    first = named_parts[0] if named_parts else ""
    is_only_a_name = first == parts[-1]
    is_wildcard = bool(WILDCARD.search(first))
    # No directory is named in `**/x.yaml`, `$DIR/x.yaml` or `$DIR/*/x.yaml`.
    if "**" in first or (dropped and (is_only_a_name or is_wildcard)):
        return Anchor(dropped, _ANYWHERE)

    # A script runs in its own directory, or in one above it.
    rest = "/".join(parts[dropped:])
    for base in _list_with_ancestors(home):
        if files.glob(to_glob(base, rest)):
            return Anchor(dropped, base)
    if is_only_a_name and is_wildcard:
        return Anchor(dropped, home)
    # It selects nothing. If its directory is there, it is still not about files elsewhere.
    directory = posixpath.dirname(WILDCARD.split(rest)[0])
    if directory.strip("./"):
        for base in _list_with_ancestors(home):
            if posixpath.normpath(posixpath.join(base, directory)) in files.directories:
                return Anchor(dropped, base)
    # It starts somewhere else, as the path of an Android asset does.
    while parts[dropped] in (".", "..") and dropped < len(parts) - 1:
        dropped += 1
    return Anchor(dropped, _ANYWHERE)


class CheckoutPrefix(NamedTuple):
    """The start of a path, which may be a directory that holds a copy of the repository."""

    directory: str  # without any `../` or variable before it
    anchor: Anchor


def find_checkout(path: str, files: FileSet) -> CheckoutPrefix | None:
    """Return the start of a path if the rest leads from the root to some of the files.

    A workflow may check the repository out into `app`, and then name `app/trails/pay/*.yaml`.
    """
    parts = path.split("/")
    first = 0
    while first < len(parts) and parts[first] in (ROOT, UNKNOWN, ".", ".."):
        first += 1
    for end in range(first + 1, min(first + _MAX_CHECKOUT_DEPTH + 1, len(parts) - 1)):
        if not _PLAIN_NAME.fullmatch(parts[end - 1]):
            return None
        directory, top = "/".join(parts[first:end]), parts[end]
        anchor = Anchor(dropped=end, base="")
        if top in files.directories and files.glob(anchor.make_glob(path)):
            has_own_trails = bool(files.glob(f"**/{directory}/{top}/**"))
            return None if has_own_trails else CheckoutPrefix(directory, anchor)
    return None


def to_glob(base: str, path: str) -> str:
    """Return the glob from the root for a path below `base`. An unknown part matches anything."""
    parts = []
    for part in posixpath.normpath(posixpath.join(base, path.lstrip("/"))).split("/"):
        if part == UNKNOWN:
            parts.append("*/**")  # one directory or several
        elif part.startswith("**") and part != "**":
            parts.append(f"**/{part[1:]}")  # GitHub's `trails/**.yaml`
        else:
            # The stars beside an unknown piece go with it, or the two would make a `**`.
            parts.append(re.sub(rf"\**{UNKNOWN}[*{UNKNOWN}]*", "*", part))
    return "/".join(parts)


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
    """Return the regular expression for a pattern that a path or a name is compared with."""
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
