"""Read `.gitignore` and `.gitattributes`, and propose lines that make their rules follow a file.

A line is added beside the old one, which stays. Colleagues still have the old files on their
branches, and git leaves their ignored `.env` in `packs/` when they pull the move.

These are only proposals: `guards/git_rules.py` has git say whether one is exact.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from migrate.conversion import PACK, TRAILMAP
from migrate.lineage import GENERIC_NAMES
from migrate.model.pack import GENERATED, PACKS, TRAILMAPS, Pack

IGNORE_FILE = ".gitignore"
ATTRIBUTES_FILE = ".gitattributes"
RULE_FILES = (IGNORE_FILE, ATTRIBUTES_FILE)

_BOM = "\ufeff"
_IGNORE_LINE = re.compile(r"(?!#)(!?)(.*\S)(\s*)")
_ATTRIBUTES_LINE = re.compile(r'(\s*"?)((?<=")[^"\\]+(?=")|[^\s"#]\S*)(.*)')
_FILTER = re.compile(r"\s(?:filter=(\S+)|[-!]filter(?!\S))")
_GENERATED_RULE = re.compile(r"(?:^|/)generated(/\*{0,2})?$")
_WILDCARD = re.compile(r"[*?\[\\]")


@dataclass(frozen=True)
class PathRule:
    """A line of a rule file, which is `before + pattern + after`."""

    file: str
    number: int  # of the line, from 0
    before: str  # a `!`, or an opening quote
    pattern: str
    after: str  # a closing quote, and the attributes

    @property
    def filter(self) -> str | None:
        """The filter that it sets: "" if it takes one away, and None if it says nothing of that."""
        found = _FILTER.search(self.after)
        if found is None:
            return None
        return found[1] or ""

    def matches(self, path: str) -> bool:
        """Return whether the pattern matches a path from the root, or a directory above it."""
        below = self.shorten(path)
        return below is not None and _compile(self.pattern)(below)

    def shorten(self, path: str) -> str | None:
        """Return a path from the rule's own directory, or None if it lies elsewhere."""
        home = posixpath.join(posixpath.dirname(self.file), "")
        if not path.startswith(home):
            return None
        return path.removeprefix(home)

    def spell(self, path: str) -> str | None:
        """Return the pattern for just this path, or None if the rule's file cannot say that."""
        below = self.shorten(path)
        if below is None or re.search(r'[\n\r"]', below):
            return None
        pattern = "/" + _WILDCARD.sub(r"\\\g<0>", below)
        if self.file.endswith(ATTRIBUTES_FILE):
            return pattern.replace(" ", "[[:space:]]")  # a space would end the pattern
        return pattern


def read_rules(file: str, text: str) -> list[PathRule]:
    """Return the rules in the text of a `.gitignore` or a `.gitattributes`."""
    syntax = _IGNORE_LINE if file.endswith(IGNORE_FILE) else _ATTRIBUTES_LINE
    rules = []
    for number, line in enumerate(text.removeprefix(_BOM).split("\n")):
        found = syntax.fullmatch(line.removesuffix("\r"))
        if found:
            rules.append(PathRule(file, number, *found.groups()))
    return rules


def follow_files(file: str, text: str, moves: Sequence[tuple[str, str]], *, widely: bool) -> str:
    """Return a rule file in which each rule for an old path is repeated for its new one.

    `widely` keeps the wildcards, so that one line serves many tests. Otherwise each gets its own.
    """

    def propose(rule: PathRule) -> Iterable[str | None]:
        for old, new in moves:
            if not rule.matches(old) or rule.matches(new):
                continue
            directory, slash, name = rule.pattern.rpartition("/")
            is_one_directory = bool(slash) and not _WILDCARD.search(directory)
            # A rule for every `ios.trail.yaml` says nothing of the tests that have no such file.
            is_for_whole_tests = name.startswith("*") or name in GENERIC_NAMES or is_one_directory
            stays_in_directory = posixpath.dirname(old) == posixpath.dirname(new)
            if widely and is_for_whole_tests and stays_in_directory:
                yield directory + slash + posixpath.basename(new)
            else:
                yield rule.spell(new)

    return _add_lines(file, text, propose)


def exempt_generated_tools(file: str, text: str, results: Sequence[str]) -> str:
    """Return a rule file in which a rule for any `generated/` spares that of these scripts.

    Such a rule is meant for build output, and the scripts have to be committed.
    """
    directories = dict.fromkeys(posixpath.dirname(path) for path in results)
    generated = [directory for directory in directories if directory.endswith(GENERATED)]

    def propose(rule: PathRule) -> Iterable[str | None]:
        found = _GENERATED_RULE.search(rule.pattern)
        ignores = file.endswith(IGNORE_FILE) and rule.before != "!"
        if found is None or not ignores:
            return
        for directory in generated:
            pattern = rule.spell(directory)
            if pattern and rule.matches(f"{directory}/tool.ts"):
                yield f"!{pattern}{found[1] or '/'}"

    return _add_lines(file, text, propose)


def follow_packs(file: str, text: str, packs: Sequence[Pack], *, widely: bool) -> str:
    """Return a rule file in which each rule that leads to a pack is repeated for its trailmap.

    That includes a rule that matches no file here, since a colleague may have such a file.
    """

    def propose(rule: PathRule) -> Iterable[str | None]:
        parts = rule.pattern.split("/")
        for pack in packs:
            new_parts = list(parts)
            if parts[-1] == PACK and rule.matches(pack.manifest):
                new_parts[-1] = TRAILMAP
            position = _find_packs_part(rule, pack)
            if position is not None and widely:
                new_parts[position] = TRAILMAPS
            elif position is not None:
                below = new_parts[position + 1 :]
                if below[:1] != ["**"]:
                    below = below[1:]  # without the pack's name
                new_parts = [rule.spell(pack.destination) or "", *below]
            if new_parts != parts:
                yield "/".join(new_parts)

    return _add_lines(file, text, propose)


def _find_packs_part(rule: PathRule, pack: Pack) -> int | None:
    """Return which part of a rule's pattern is the `packs` that this pack leaves, if any."""
    parts = rule.pattern.split("/")
    directory = rule.shorten(pack.directory)
    if directory is None or pack.folder != PACKS:
        return None
    for position, part in enumerate(parts):
        start = "/".join(parts[: position + 2])
        if part == PACKS and _compile(start)(f"{directory}/{PACK}"):
            return position
    return None


def _add_lines(file: str, text: str, propose: Callable[[PathRule], Iterable[str | None]]) -> str:
    """Return the text with each rule repeated for the proposed patterns.

    A new line comes right after its model, so that it overrides just the same rules.
    """
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.split("\n")
    rules = read_rules(file, text)
    present = {rule.before + rule.pattern + rule.after for rule in rules}
    for rule in rules:
        for pattern in filter(None, propose(rule)):
            line = rule.before + pattern + rule.after
            if line not in present:
                present.add(line)
                body = lines[rule.number].removesuffix("\r")
                carriage_return = lines[rule.number].removeprefix(body)
                lines[rule.number] = body + newline + line + carriage_return
    return "\n".join(lines)


@cache
def _compile(pattern: str) -> Callable[[str], bool]:
    """Return a function that says whether the pattern matches a path, or a directory above it."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([pattern]).match_file
    except (ValueError, re.error):
        return lambda path: False  # git passes over a malformed line too
