"""Reviews one file: a finding for each stale path in it, or the file with the path rewritten."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from migrate.conversion import Conversion, kind_of
from migrate.findings import Impact
from migrate.references import edits, globs, keys
from migrate.references.lines import Note, stale_references
from migrate.references.mentions import Mention, Scanner
from migrate.references.moves import Moves, Stale
from migrate.references.roles import Text
from migrate.source import Edit, edited

_BOM = "\ufeff"
_CONTEXT = 200  # characters to look at around a mention, within its line
# What, standing just before a path, makes it a pattern; and one whose * also matches a slash.
_SUFFIX_TEST = re.compile(r"""(?i)(?:ends_?with|removesuffix|hassuffix)[( ]+[rbf]?["']\Z""")
_SEARCH = re.compile(r"""(?:-i?name +|--include[= ])["']?\Z""")
_DEEP_SEARCH = re.compile(r"""(?:-i?(?:path|wholename)|ls-files(?: --)?|==) +["']?\Z""")
# And what makes it a path in a git revision: `REV:`, `REV -- ` or `--source REV`.
_REVISION = re.compile(
    r"""(?:\bgit\b.*\b(?:show|cat-file)\b[^;|&`]*|\b(?:HEAD|origin/|v\d)[^\s"':]*):["']?\Z"""
    r"|\bgit (?:(?:checkout|diff|log|show) (?:-\S+ )*[^-\s][^;|&`]* --|restore\b[^;|&`]* "
    r"(?:-s|--source\S*)) [^;|&`]*\Z"
)
_SEAM = re.compile(r"""["'][\s+\\]*[rbfRBF]*["']""")  # between two Python literals

_MESSAGES = {
    "exact": "{written} becomes {new}. {remedy}",
    "ambiguous": "{written} fits {files} files, among them {old}, which becomes {new}. "
    "Write the new path of the one that is meant.",
    "elsewhere": "{written} seems to be {old}, which becomes {new}. If so, write the new path.",
    "pinned": "{written} is read from a git revision. In one after the migration, it is {new}.",
    "key": "{written} becomes {new}, which would make two keys of one mapping equal. "
    "Merge those entries, or key them by device.",
    "name": "{written} is the name of {moving}, such as {old}. "
    "Where such a file is meant, write {name}.",
    "pattern": "{written} matches {moving}, but not {new}, which replaces {old_name}. "
    "Make it match {name} too.",
}
_BY_HAND = "Write the new path here."
_BY_FLAG = "Write the new path here, or add --rewrite-references to the run that converts."


class Review:
    """`files` are those of Trailblaze's that exist before the plan, whether they move or stay."""

    def __init__(self, moves: Mapping[str, str], files: Iterable[str], *, rewrite: bool) -> None:
        self._moves = Moves(moves, files)
        self._scanner = Scanner(self._moves.by_name)
        self._rewrite = rewrite

    def of(self, path: str, text: str, *, writable: bool) -> Conversion | None:
        """None if nothing in the file goes stale."""
        bom, text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
        is_python = path.endswith((".py", ".pyi"))
        parsed = self._parsed_python(text) if is_python else None
        mentions, mappings = parsed or (list(self._scanner.mentions(text)), None)
        if parsed is None:
            # In one of Trailblaze's own files, an edit could change what a device runs.
            writable = writable and not is_python and not kind_of(posixpath.basename(path))
        listed = self._listed(path, text, mentions)
        changes: list[Edit] = []
        notes, file = [], Text(path, text)
        found, held = list(self._stale(path, text, mentions)), set()
        if any(stale.reason == "exact" for _, stale in found):
            held = set(self._colliding(path, mappings or keys.mappings(path, text)))
        for mention, stale in found:
            new, fix = self._moves.new[stale.old], []
            # Its other mentions stay too: they may be the ones that look the key up.
            if stale.reason == "exact" and stale.old in held:
                stale = Stale("key", stale.old)
            if writable and stale.reason == "exact":
                again = listed is not None and new in listed
                fix = (
                    edits.unlisting(text, mention)
                    if again
                    else edits.renaming(text, mention, stale, new)
                )
            if fix and self._rewrite:
                changes += fix
                if listed is not None:
                    listed.add(new)
            else:
                message = _message(mention, stale, new, fixable=bool(fix))
                notes.append(Note(mention.start, message, _impact(file, mention, stale), bool(fix)))
        if not changes and not notes:
            return None
        writes = {path: bom + edited(text, changes)} if changes else {}
        findings = tuple(stale_references(path, text, notes))
        return Conversion("references", path, (path,), writes, findings=findings)

    def _parsed_python(self, text: str) -> tuple[list[Mention], list[list[str]]] | None:
        # libcst is slow to import and to run, so a cheap look at the names comes first.
        seen = (*self._scanner.mentions(text), *self._scanner.mentions(_SEAM.sub("", text)))
        names = {posixpath.basename(mention.path) for mention in seen}
        if not any(self._moves.concerns(name) for name in names):
            return [], []
        from migrate.references import python

        return python.parse(text, self._scanner)

    def _colliding(self, path: str, mappings: Iterable[list[str]]) -> Iterator[str]:
        """The files whose new path would make two keys of one mapping equal."""
        for mapping in mappings:
            by_result: dict[str, list[list[str]]] = defaultdict(list)
            for key in set(mapping):
                found = self._stale(path, key, list(self._scanner.mentions(key)))
                exact = [(m, stale) for m, stale in found if stale.reason == "exact"]
                fixes = (edits.renaming(key, m, s, self._moves.new[s.old]) for m, s in exact)
                by_result[edited(key, chain(*fixes))].append([s.old for _, s in exact])
            for group in by_result.values():
                if len(group) > 1:
                    yield from chain(*group)

    def _listed(self, path: str, text: str, mentions: list[Mention]) -> set[str] | None:
        """The files that a trailmap lists. One listed twice would be loaded twice."""
        directory, name = posixpath.split(path)
        if name != "trailmap.yaml":
            return None
        entries = (mention for mention in mentions if "#" not in _before(text, mention))
        return {posixpath.normpath(posixpath.join(directory, entry.path)) for entry in entries}

    def _stale(
        self, path: str, text: str, mentions: list[Mention]
    ) -> Iterator[tuple[Mention, Stale]]:
        directory, name = posixpath.split(path)
        for index, mention in enumerate(mentions):
            before, named = _before(text, mention), mention.path
            if kind_of(name) and "/" not in named:
                continue  # a remark, such as the label of what the merge kept as a comment
            if _SUFFIX_TEST.search(before):
                stale = self._moves.missed_by(f"**{named}")
            elif _SEARCH.search(before):
                stale = self._moves.missed_by(named)
            elif "*" in named and _DEEP_SEARCH.search(before):
                stale = self._moves.missed_by(named.replace("*", "**"))
            else:
                stale = self._moves.judge(named, directory)
            if stale and stale.reason == "exact" and _REVISION.search(before):
                stale = Stale("pinned", stale.old)
            neighbours = mentions[max(index - 3, 0) : index + 4]
            if stale and not self._is_provided_for(text, mention, stale, neighbours):
                yield mention, stale

    def _is_provided_for(
        self, text: str, mention: Mention, stale: Stale, neighbours: list[Mention]
    ) -> bool:
        """As in `-name '*.trail.yaml' -o -name trail.yaml`: the same line finds the new file."""
        if stale.reason not in ("pattern", "name"):
            return False
        new = self._moves.new[stale.old]
        for other in neighbours:
            between = text[min(other.start, mention.start) : max(other.start, mention.start)]
            is_general = "/" not in other.path or globs.WILDCARD.search(other.path)
            same_line = not re.search(r"(?<![\\\r])\r?\n", between)
            if is_general and same_line and globs.compiled(other.path).search(new):
                return True
        return False


def _impact(file: Text, mention: Mention, stale: Stale) -> Impact:
    if file.is_prose(mention.start):
        return "prose"
    is_tied = stale.reason in ("exact", "ambiguous", "key") or file.role == "script"
    return "breaks" if is_tied else "unknown"


def _before(text: str, mention: Mention) -> str:
    return text[max(mention.start - _CONTEXT, 0) : mention.start].rpartition("\n")[2]


def _message(mention: Mention, stale: Stale, new: str, *, fixable: bool) -> str:
    return _MESSAGES[stale.reason].format(
        written=mention.written,
        old=stale.old,
        new=new,
        old_name=posixpath.basename(stale.old),
        name=posixpath.basename(new),
        files=stale.files,
        moving="1 file that moves" if stale.files == 1 else f"{stale.files:,} files that move",
        remedy=_BY_FLAG if fixable else _BY_HAND,
    )
