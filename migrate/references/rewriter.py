"""Gives each stale reference of one file its edits, or else its finding."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from migrate.conversion import TRAILMAP, kind_of
from migrate.lineage import FALLBACK_NAME, UNIFIED_NAME
from migrate.references import edits, keys, prose
from migrate.references.comments import Comments
from migrate.references.lines import Note
from migrate.references.mentions import Mention
from migrate.references.messages import message
from migrate.references.moves import Stale
from migrate.references.repairs import Obstacle, Repairs
from migrate.references.roles import Text
from migrate.references.stale import Reference, References
from migrate.source import Edit, edited

if TYPE_CHECKING:
    from migrate.references.paths import PathChecker


class Rewriter:
    """Decides what becomes of each stale reference of one file.

    `mappings` are the keys of a Python file's dicts.
    """

    def __init__(
        self,
        checker: PathChecker,
        file: Text,
        references: References,
        mappings: list[list[str]] | None,
        writable: bool,
    ) -> None:
        self._checker, self._moves, self._file = checker, checker.moves, file
        self._references, self._mappings, self._writable = references, mappings, writable
        self._repairs = Repairs(references, checker.moves, checker.recorded)
        self._is_manifest = TRAILMAP in (file.name, self._moves.renamed.get(file.name))

    def decided(self) -> tuple[list[Edit], list[Note]]:
        changes: list[Edit] = []
        notes = []
        stale = [(found, found.stale) for found in self._references.all if found.stale]
        served = {found for found, _ in stale if self._references.is_provided_for(found)}
        # The alternative that finds the recordings is repaired first: it often serves for all.
        for reference, why in sorted(stale, key=lambda pair: pair[1].old.endswith(FALLBACK_NAME)):
            mention, obstacle = reference.usage.mention, self._obstacle(reference, why)
            wants_llm = obstacle and obstacle.reason == "llm"
            if not wants_llm and self._references.is_provided_for(reference):
                if reference not in served and self._checker.rewrite and self._file.is_yaml:
                    changes += self._unlisted(reference)
                continue
            parts = self._repairs.parts(reference) if reference.impact == "breaks" else {}
            fix = [] if obstacle else self._fix(reference, why, parts)
            if fix and reference.pattern:
                reference.kept = reference.pattern.among(self._moves.after, parts)
            if fix and self._checker.rewrite:
                changes += fix
                continue
            is_in_pack = why.parts and why.reason == "exact"
            new = _respelled(mention, why.parts) if is_in_pack else self._moves.new[why.old]
            repaired = _respelled(mention, parts.items()) if parts else ""
            said = message(mention.written, why, new, obstacle, repaired, fixable=bool(fix))
            notes.append(Note(mention.start, said, reference.impact, bool(fix)))
        return changes, notes

    def _obstacle(self, reference: Reference, stale: Stale) -> Obstacle | None:
        if stale.reason == "exact":
            # Its other mentions stay too: they may be the ones that look the key up.
            if stale.old in self._colliding:
                return Obstacle("key")
            if self._without_lines(reference, stale) is None:
                return Obstacle("lines")
        return None if self._is_manifest else self._repairs.obstacle(reference)

    def _fix(self, reference: Reference, stale: Stale, parts: Mapping[int, str]) -> list[Edit]:
        text, mention = self._file.text, reference.usage.mention
        if not self._writable or reference.impact == "unknown":
            return []
        if kind_of(self._file.name) and not self._is_free_comment(mention, stale):
            return []
        if stale.reason != "exact":
            return edits.respelling(text, mention, parts.items())
        new = self._moves.new[stale.old]
        is_entry = kind_of(posixpath.basename(new)) and not reference.usage.is_prose
        if self._is_manifest and is_entry:
            # A file that a trailmap lists twice would be loaded twice.
            if new in self._listed:
                return edits.unlisting(text, mention)
            self._listed.add(new)
        fix = edits.renaming(text, mention, stale, new)
        return fix and [*fix, *(self._without_lines(reference, stale) or ())]

    def _unlisted(self, reference: Reference) -> list[Edit]:
        """The edits that drop an entry of a filter.

        It has no use once a repaired one finds its files.
        """
        usage = reference.usage
        return edits.unlisting(self._file.text, usage.mention) if usage.is_listed_filter else []

    def _without_lines(self, reference: Reference, stale: Stale) -> list[Edit] | None:
        if not kind_of(posixpath.basename(stale.old)):
            return []  # it only moves
        return prose.without_lines(reference.usage, in_words=not kind_of(self._file.name))

    def _is_free_comment(self, mention: Mention, stale: Stale) -> bool:
        """Whether the edit is one of those that `verify` accepts in a comment."""
        names = [name for _, name in stale.parts] or [self._moves.new[stale.old].rpartition("/")[2]]
        return (
            all(name in (UNIFIED_NAME, *self._moves.renamed.values()) for name in names)
            and self.comments.holds(mention.start)
            and mention.written not in self._values
        )

    @cached_property
    def comments(self) -> Comments:
        return Comments(self._file.path, self._file.text)

    @cached_property
    def _values(self) -> str:
        return self._checker.values(self._file.path)

    @cached_property
    def _listed(self) -> set[str]:
        """Where the entries that need no edit lead afterwards."""
        usages = (found.usage for found in self._references.all if not found.stale)
        entries = (usage.mention.path for usage in usages if not usage.is_prose)
        joined = (posixpath.join(self._file.directory, entry) for entry in entries)
        return self._moves.followed(map(posixpath.normpath, joined))

    @cached_property
    def _colliding(self) -> set[str]:
        """The files whose new path would make two keys of one mapping equal."""
        colliding: set[str] = set()
        for mapping in self._mappings or keys.mappings(self._file.path, self._file.text):
            by_result: dict[str, list[list[str]]] = defaultdict(list)
            for key in set(mapping):
                exact = list(self._exact(key))
                fixes = (edits.renaming(key, m, s, self._moves.new[s.old]) for m, s in exact)
                by_result[edited(key, chain(*fixes))].append([s.old for _, s in exact])
            colliding.update(*(chain(*group) for group in by_result.values() if len(group) > 1))
        return colliding

    def _exact(self, key: str) -> Iterator[tuple[Mention, Stale]]:
        for mention in self._checker.scanner.mentions(key):
            if self._moves.is_definite(mention.path, self._file.directory):
                stale = self._moves.judge(mention.path, self._file.directory)
                if stale and stale.reason == "exact":
                    yield mention, stale


def _respelled(mention: Mention, parts: Iterable[tuple[int, str]]) -> str:
    alone = Mention(mention.written, range(len(mention.written)))
    return edited(alone.written, edits.respelling(alone.written, alone, parts))
