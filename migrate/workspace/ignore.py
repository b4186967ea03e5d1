"""What `.gitignore` files say about a file or directory, where git itself has no answer."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from migrate.workspace.files import read_content


class Rule(NamedTuple):
    start: int  # where the part below the rule's directory begins, in an absolute path
    regex: re.Pattern[str]
    ignores: bool
    directories_only: bool


Rules = tuple[Rule, ...]  # the one that takes precedence comes first


def is_ignored(rules: Rules, path: str, is_directory: bool) -> bool:
    """Whether the rules ignore this entry itself, whatever they say of its directory."""
    for rule in rules:
        if is_directory or not rule.directories_only:
            match = rule.regex.search(path[rule.start :].replace(os.sep, "/"))
            # pathspec sets a group when the pattern only matched a directory above the entry.
            if match and match.lastgroup is None:
                return rule.ignores
    return False


def would_ignore(rules_in: Mapping[str, Rules], location: str, is_directory: bool = False) -> bool:
    """Whether a file, which need not exist, is ignored by the rules of the directories above it."""
    directory = os.path.dirname(location)
    above = directory
    while above not in rules_in:
        if above == (above := os.path.dirname(above)):
            return False
    return is_ignored(rules_in[above], location, is_directory) or (
        above != directory and would_ignore(rules_in, directory, is_directory=True)
    )


def rules_inside(directory: str, outer: Rules) -> Rules:
    """The rules for the entries of `directory`."""
    return _read(directory) + outer


def rules_above(directory: Path, top: Path | None) -> Rules:
    """The rules that `directory` inherits, starting from the work tree `top`."""
    rules: Rules = ()
    if top is not None and directory.is_relative_to(top):
        current = top
        for part in directory.relative_to(top).parts:
            rules = rules_inside(str(current), rules)
            current /= part
            if is_ignored(rules, str(current), is_directory=True):
                rules = ()  # whoever names an ignored directory wants what is in it
    return rules


def _read(directory: str) -> Rules:
    content = read_content(directory, ".gitignore")
    if not isinstance(content, bytes):
        return ()
    lines = os.fsdecode(content).removeprefix("\ufeff").splitlines()
    start = len(os.path.join(directory, ""))
    rules = (_rule(line, start) for line in reversed(lines) if line and line[0] != "#")
    return tuple(rule for rule in rules if rule)


def _rule(line: str, start: int) -> Rule | None:
    from pathspec import GitIgnoreSpec

    directories_only = line.rstrip().endswith("/")
    try:
        spec = GitIgnoreSpec.from_lines([line.rstrip()[:-1] if directories_only else line])
    except (ValueError, re.error):
        return None  # git passes over a malformed line too
    for pattern in spec.patterns:
        if pattern.include is not None and pattern.regex is not None:
            return Rule(start, pattern.regex, pattern.include, directories_only)
    return None
