"""Judges the patterns of one script by the trails that there are now, with no plan to go by."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from migrate.conversion import kind_of
from migrate.findings import Finding
from migrate.lineage import GENERIC_NAMES, TRAIL_SUFFIX, UNIFIED_NAME
from migrate.references import globs, impact, lists
from migrate.references.globs import UNKNOWN
from migrate.references.lines import Note, stale_references
from migrate.references.mentions import Scanner
from migrate.references.messages import tests
from migrate.references.patterns import Pattern
from migrate.references.reading import is_recorded
from migrate.references.repairs import USE_THE_LLM
from migrate.references.roles import Text
from migrate.references.usages import Usage

# A search for legacy files that have come back is meant to find none.
_EXPECTS_NONE = re.compile(r"""(?i)legacy|left-?over|-z +["']?\$\(|\A\s*(?:if +)?! +\w""")


class Vacancies:
    """Finds the patterns in a script that select no trail.

    `trails` are the files called `trail.yaml` that a script should not miss.
    """

    def __init__(self, root: Path, files: Iterable[str], trails: Collection[str]) -> None:
        self._root, self._trails = root, trails
        ours = (path for path in files if kind_of(posixpath.basename(path)) == "trails")
        self._files = globs.Files({*trails, *(p for p in ours if os.path.lexists(root / p))})
        self._scanner = Scanner(self._files.by_name)

    def review(self, path: str, text: str) -> Iterator[Finding]:
        file = Text(path, text.removeprefix("\ufeff"))
        parsed = None
        if path.endswith(".py"):
            from migrate.references import python

            parsed = python.parse(file.text, self._scanner)
        mentions = parsed[0] if parsed else self._scanner.mentions(file.text)
        usages = [usage for usage in (Usage(file, m) for m in mentions) if not usage.is_prose]
        return stale_references(path, file.text, self._notes(usages))

    def _notes(self, usages: list[Usage]) -> Iterator[Note]:
        patterns = {usage: Pattern(usage, self._files) for usage in usages}
        selected = {usage: patterns[usage].among(self._files) for usage in usages}
        alternatives, items = lists.alternatives(usages), lists.items(usages)
        for usage, pattern in patterns.items():
            if selected[usage] or not _wants_trails(usage):
                continue
            is_computed = usage.mention.path.endswith(f"/{UNKNOWN}{TRAIL_SUFFIX}")
            parts = {1: UNIFIED_NAME} if is_computed else pattern.repair({})
            missed = {path for path in pattern.among(self._files, parts) if path in self._trails}
            is_glob = globs.WILDCARD.search(globs.tail(usage.mention.path))
            others = (*alternatives[usage], *(items[usage] if missed and is_glob else ()))
            missed = missed.difference(*map(selected.__getitem__, others))
            if missed and impact.of_pattern(usage, pattern, self._files) == "breaks":
                yield Note(usage.mention.start, self._message(usage, parts[1], missed), "breaks")

    def _message(self, usage: Usage, name: str, missed: set[str]) -> str:
        old_name = posixpath.basename(usage.mention.path)
        remedy = f"Write {name} for the file's name"
        wants_llm = old_name in GENERIC_NAMES and USE_THE_LLM not in usage.file.code
        if wants_llm and any(is_recorded(self._root, trail) for trail in missed):
            remedy += f", and pass {USE_THE_LLM} to Trailblaze to run with the LLM"
        if old_name not in GENERIC_NAMES and name == UNIFIED_NAME and usage.use != "suffix":
            remedy += ". That file serves every device, so name the device and its tests yourself"
        return (
            f"{usage.mention.written} selects no trail: it misses the {UNIFIED_NAME} of "
            f"{tests(missed)}. {remedy}."
        )


def _wants_trails(usage: Usage) -> bool:
    if usage.use == "apart" or usage.takes_away or usage.is_pinned or usage.is_own_setting:
        return False
    text = usage.file.text
    above = text[max(usage.first - 200, 0) : usage.first].splitlines()[-1:]
    return not any(map(_EXPECTS_NONE.search, (*above, usage.before, usage.body)))
