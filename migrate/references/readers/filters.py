"""Reads lists of patterns with one to a line: ignore files and CODEOWNERS."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from migrate.references.files import SearchedFile
from migrate.references.patterns import AllOf, AnyOf, Pattern, Selector
from migrate.references.spelling import ROOT, Spelling
from migrate.references.uses import Purpose, Reading, may_name_trail

_ENTRY = re.compile(r"(?m)^[ \t]*((?:\\ |\S)+)(.*)")


def read_filter_file(file: SearchedFile, reading: Reading) -> None:
    home = ROOT if file.name == "CODEOWNERS" else f"{ROOT}/{file.directory}".rstrip("/")
    # Only entries with the same owners select files together.
    groups: dict[tuple[str, ...], list[Spelling]] = defaultdict(list)
    for entry in _ENTRY.finditer(file.code):
        pattern = Spelling.written(entry[1], entry.start(1)).unescaped({"\\ ": " "})
        if file.name == ".editorconfig":
            pattern = pattern[1:-1]
        elif file.name == ".gitleaksignore":
            if re.match(r"[\da-f]{40}:", pattern.text):
                reading.settled.append(entry.span())
            continue
        if may_name_trail(pattern.text) or file.name.endswith("ignore"):
            groups[tuple(sorted(entry[2].split()))].append(pattern)
    for patterns in groups.values():
        reading.add(Purpose.FILTER, [select_listed(patterns, home, at_any_depth=True)])


def select_listed(entries: Sequence[Spelling], start: str, at_any_depth: bool) -> Selector:
    """Return what a list of globs selects, in which one with `!` leaves files out.

    With `at_any_depth`, as in an ignore file, a name without a slash is that of any file.
    """
    included: list[Selector] = []
    excluded: list[Selector] = []
    for entry in entries:
        group = included
        if entry.text.startswith("!"):
            group, entry = excluded, entry[1:]
        if entry.text.startswith("/"):
            entry = entry[1:]
        elif at_any_depth and "/" not in entry.text.rstrip("/"):
            entry = Spelling.made("**/") + entry
        if not re.search(r"\.\w|\*\Z|[})]\Z", entry.text.rpartition("/")[2]):  # a directory
            entry = Spelling.made(f"{entry.text.rstrip('/')}/**")
        group.append(Pattern(entry, start=start))
    if not included:
        return AnyOf(tuple(excluded))
    return AllOf((AnyOf(tuple(included)),), tuple(excluded))
