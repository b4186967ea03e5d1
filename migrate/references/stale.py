"""Finds the stale references among a file's mentions, each with what it selects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from migrate.conversion import kind_of
from migrate.findings import Impact
from migrate.model.pack import PACKS, SETTINGS
from migrate.references import globs, impact, lists, prose
from migrate.references.moves import Moves, Stale
from migrate.references.patterns import Pattern
from migrate.references.usages import Usage


@dataclass(eq=False)
class Reference:
    """A mention that selects `files` before the plan, and `kept` after it if it stays as it is."""

    usage: Usage
    stale: Stale | None = None
    impact: Impact = "unknown"
    pattern: Pattern | None = None
    files: set[str] = field(default_factory=set)
    kept: set[str] = field(default_factory=set)


class References:
    """All the mentions of one file, stale or not."""

    def __init__(self, usages: Sequence[Usage], moves: Moves) -> None:
        self._usages, self._moves = usages, moves
        self._kept_by = cache(self._find_kept_by)
        self._in_prose: dict[tuple[str, str], Reference] = {}  # where only the words count
        self._at = {usage: self._judged(usage) for usage in usages}
        self.all = list(self._at.values())
        for label, target in prose.labels(usages):
            self._follow(self._at[label], self._at[target])
        code = [reference for reference in self.all if not reference.usage.is_prose]
        if selecting := [reference for reference in code if reference.usage.use != "apart"]:
            # The names that it takes apart are those of the files that it selects.
            breaks = any(found.stale and found.impact == "breaks" for found in selecting)
            for reference in set(code).difference(selecting):
                reference.impact = "breaks" if breaks else "unknown"

    def alternatives(self, reference: Reference) -> list[Reference]:
        return [self._at[usage] for usage in self._alternatives[reference.usage]]

    def items(self, reference: Reference) -> list[Reference]:
        return [self._at[usage] for usage in self._items[reference.usage]]

    def is_provided_for(self, reference: Reference) -> bool:
        """Whether it or a neighbour finds the new files.

        As in `-name '*.trail.yaml' -o -name trail.yaml`.
        """
        if not reference.pattern:
            return False
        others = [other.kept for other in self.alternatives(reference) if other is not reference]
        if len(items := self._items[reference.usage]) > 1:
            others.append(self._kept_by(items[0]))
        tests = (self._moves.new.get(file, file) for file in reference.files)
        return all(any(test in kept for kept in (reference.kept, *others)) for test in tests)

    def _find_kept_by(self, first: Usage) -> set[str]:
        """The files that the patterns of one list still select, before any is repaired."""
        return set().union(*(item.kept for item in self.items(self._at[first]) if item.pattern))

    @cached_property
    def _alternatives(self) -> lists.Groups:
        return lists.alternatives(self._usages)

    @cached_property
    def _items(self) -> lists.Groups:
        return lists.items(self._usages)

    def _judged(self, usage: Usage) -> Reference:
        if not usage.is_prose or usage.is_pinned:
            return self._reference(usage)
        if (words := (usage.mention.written, usage.use)) not in self._in_prose:
            self._in_prose[words] = self._reference(usage)
        return replace(self._in_prose[words], usage=usage)

    def _reference(self, usage: Usage) -> Reference:
        moves, path, directory = self._moves, usage.mention.path, usage.file.directory
        if kind_of(usage.file.name) and "/" not in path:
            return Reference(usage)  # a remark, such as the label of a value kept as a comment
        if usage.file.name == SETTINGS and _is_under(f"{PACKS}:", usage):
            return Reference(usage)  # `old-layout` says what takes the place of that key
        if usage.is_own_setting and moves.renamed.keys().isdisjoint(path.split("/")):
            return Reference(usage)
        is_definite = usage.use not in ("name", "suffix") and moves.is_definite(path, directory)
        stale = moves.judge(path, directory) if is_definite else None
        stale = stale or moves.judge_directory(path, directory)
        if stale:
            if stale.reason == "exact" and usage.is_pinned:
                stale = Stale("pinned", stale.old)
            return Reference(usage, stale, impact.of_path(usage, stale), files={stale.old})
        if is_definite:
            return Reference(usage, kept=set(moves.after.ending_in(globs.tail(path))))
        pattern = Pattern(usage, moves.before)
        files, kept = pattern.among(moves.before), pattern.among(moves.after)
        reference = Reference(usage, pattern=pattern, files=files, kept=kept)
        if missed := [old for old in files if old in moves.new and moves.new[old] not in kept]:
            is_name = usage.use != "suffix" and not globs.WILDCARD.search(globs.tail(path))
            reference.stale = Stale("name" if is_name else "pattern", min(missed), len(missed))
            reference.impact = impact.of_pattern(usage, pattern, moves.before)
        return reference

    def _follow(self, label: Reference, target: Reference) -> None:
        """Give a link's label the verdict on its target.

        A label stands for the file that its link leads to, whatever else has that name.
        """
        stale, label.pattern, label.impact = target.stale, None, "prose"
        depth = label.usage.mention.path.count("/") + 1
        if stale and stale.parts:
            parts = tuple(part for part in stale.parts if part[0] <= depth)
            stale = replace(stale, parts=parts) if parts else None
        label.stale, label.files = stale, target.files


def _is_under(key: str, usage: Usage) -> bool:
    """Whether it is in the value of that root key of a YAML file."""
    lines = reversed(usage.file.code[: usage.mention.start].split("\n"))
    root = next((line for line in lines if line[:1].isalpha()), "")
    return not usage.is_prose and root.startswith(key)
