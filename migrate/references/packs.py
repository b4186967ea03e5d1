"""Paths that lead to a pack, which moves from `packs/ID/pack.yaml` to `trailmaps/ID/trailmap.yaml`.

Its files keep their names and their content, so a path follows it whatever it is used for.
Many things are called `packs`, so a path has to show that it leads to this one.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from migrate.conversion import PACK, TRAILMAP
from migrate.model.pack import PACKS, SETTINGS, TRAILMAPS
from migrate.references import prose
from migrate.references.files import SearchedFile
from migrate.references.mentions import PathSpeller, Scanner
from migrate.references.notes import Note, name_tests
from migrate.references.patterns import WILDCARD, FileSet, find_start, to_glob
from migrate.references.spelling import UNKNOWN, Span, Spelling, TextEdit, apply_edits

PACK_PATH = re.compile(rf"(?<![^\W_])(?<![.-])(?:{PACKS}(?![^\W_]|[-.]\w|_\w)|pack\.yaml)")

_SIDEWAYS = re.compile(r"(?<![\w./])(?:\./)?\.\./[\w./-]+")
_FINDS_BY_NAME = re.compile(r"""-i?name ["']?\Z""")
_CHANGES_DIRECTORY = re.compile(r"\b(?:cd|ls|find|pushd) +\Z")


class PackMoves:
    """The packs that move, among all that is in a directory called `packs`.

    `manifests` gives each one's new manifest by its old one. `files` exist before the moves.
    """

    def __init__(self, manifests: Mapping[str, str], files: Iterable[str]) -> None:
        self._manifests = manifests
        self.directories = {
            posixpath.dirname(old): posixpath.dirname(new) for old, new in manifests.items()
        }
        self._homes = {posixpath.dirname(directory) for directory in self.directories}
        entries = set(self.directories)  # all that is directly in some `packs` or `trailmaps`
        all_manifests = set(manifests)
        if not manifests:
            files = ()  # no path can lead to a pack that moves
        for path in files:
            for entry in re.finditer(rf"(?:\A|/)(?:{PACKS}|{TRAILMAPS})/[^/]+", path):
                entries.add(path[: entry.end()])
            if posixpath.basename(path) in (PACK, TRAILMAP):
                all_manifests.add(path)
        self._entries = FileSet(entries)
        self._all_manifests = FileSet(all_manifests)

    def holds(self, path: str) -> bool:
        """Return whether a file is in a pack, or in a neighbour of one."""
        return any(path.startswith(f"{home}/") for home in self._homes)

    def review(self, file: SearchedFile, scanner: Scanner) -> Iterator[Note]:
        """Yield a note for each path in a file that leads to a pack that moves."""
        if not self._manifests:
            return
        speller = PathSpeller(file)
        spans = [span for span in scanner.find(file, PACK_PATH) if not prose.is_history(file, span)]
        targets = dict(prose.find_labels(file, spans))
        names_a_pack = self.holds(file.path)
        for span in spans:
            if file.name == SETTINGS and _is_under_packs_key(file, span[0]):
                continue  # `old-layout` says what takes the place of that key
            path = prose.spell_link(file, span) if prose.is_url(file, span) else speller.spell(span)
            if span in targets:
                whole = speller.spell(targets[span])
                path = Spelling.made(whole.text[: len(whole) - len(path)]) + path
            note = self._review_path(file, span, path, names_a_pack)
            if note:
                names_a_pack = True
                yield note
        if self.holds(file.path):
            yield from self._review_neighbours(file)

    def _review_path(
        self, file: SearchedFile, span: Span, path: Spelling, names_a_pack: bool
    ) -> Note | None:
        """Return the note that renames `packs` and `pack.yaml` in a path, if it leads to a pack."""
        parts = path.text.split("/")
        renames = {}  # by the number of the part
        obstacle = ""
        for number, part in enumerate(parts):
            entries = self._entries_below(file, span, parts, number) if part == PACKS else set()
            if any(self.directories.get(entry, entry) != entry for entry in entries):
                renames[number] = TRAILMAPS
                obstacle = self._check_entries(file, parts, number, entries)
        is_near_pack = names_a_pack or bool(renames)
        if parts[-1] == PACK and self._is_moving_manifest(file, span, path.text, is_near_pack):
            renames[len(parts) - 1] = TRAILMAP

        edits: list[TextEdit] = []
        for number, new in renames.items():
            start = sum(len(part) + 1 for part in parts[:number])
            edits += path.replace(start, start + len(parts[number]), new) or []
        own = [edit for edit in edits if span[0] <= edit.start < span[1]]
        if not own:
            return None
        written = file.text[span[0] : span[1]]
        new = apply_edits(written, [TextEdit(a - span[0], b - span[0], text) for a, b, text in own])
        impact = file.impact_at(span[0])
        if obstacle:
            return Note(span[0], f"{written} holds packs that move. {obstacle}", impact)
        return Note(span[0], f"{written} becomes {new}. Write that here.", impact, tuple(own))

    def _is_moving_manifest(
        self, file: SearchedFile, span: Span, path: str, is_near_pack: bool
    ) -> bool:
        """Return whether a path that ends in `pack.yaml` means only manifests that move.

        Other tools have a `pack.yaml` too. So the path needs a directory, as `shop/pack.yaml` has,
        or has to be `is_near_pack`: in a pack, or in a file that has named one.
        """
        directory = posixpath.basename(posixpath.dirname(path))
        is_bare = "/" not in path
        if is_bare and file.is_prose(span[0]) and not self.holds(file.path):
            return False  # "each pack has a pack.yaml" is about any pack
        manifests = _look_up(path, file.directory, self._all_manifests)
        if is_bare and _FINDS_BY_NAME.search(file.before(span[0])):
            manifests = self._all_manifests.glob(f"**/{PACK}")
            is_near_pack = file.is_script
        is_tied = is_near_pack or bool(re.fullmatch(r"[\w-]+", directory))
        return is_tied and bool(manifests) and manifests <= self._manifests.keys()

    def _entries_below(
        self, file: SearchedFile, span: Span, parts: list[str], number: int
    ) -> frozenset[str] | set[str]:
        """Return what a path leads to in the directory `packs`, which is its part `number`.

        The word alone is a path only after a command such as `cd`. Where the path's start is
        unknown, as in `$ASSETS/packs/`, a parent, a pack's id or `pack.yaml` has to show that these
        are meant.
        """
        following = "".join(parts[number + 1 : number + 2])
        has_parent = bool(number) and bool(re.fullmatch(r"[\w-][\w.-]*", parts[number - 1]))
        has_id = bool(re.fullmatch(r"[\w-][\w.-]*", following))
        is_word = len(parts) == 1 and not _CHANGES_DIRECTORY.search(file.before(span[0]))
        if is_word:
            return set()
        if not following or following == "**" or UNKNOWN in following:
            following = "*"
        path = "/".join([*parts[: number + 1], following])
        start = find_start(path, file.directory, self._entries)
        is_guess = UNKNOWN in parts[0] or (start is not None and start[1] == "**")
        if is_guess and not (has_parent or has_id or parts[-1] == PACK):
            return set()
        return _look_up(path, file.directory, self._entries)

    def _check_entries(
        self, file: SearchedFile, parts: list[str], number: int, entries: Iterable[str]
    ) -> str:
        """Return why a path cannot just follow these packs, or ""."""
        staying = {entry for entry in entries if entry not in self.directories}
        if len(parts) > number + 2 or parts[-1] == "":  # only a directory has more below it
            staying = {entry for entry in staying if "." not in posixpath.basename(entry)}
        if parts[-1] == PACK:
            staying = {entry for entry in staying if f"{entry}/{PACK}" in self._all_manifests.paths}
        if staying:
            return f"It also leads to {name_tests(staying)}, which stays. Name both directories."
        following = "".join(parts[number + 1 : number + 2])
        if not WILDCARD.search(following.replace(UNKNOWN, "")):
            return ""
        gained: set[str] = set()
        for entry in set(entries) - staying:
            home = posixpath.dirname(self.directories.get(entry, entry))
            gained |= self._entries.glob(to_glob(home, following.replace("**", "*")))
        gained -= set(self.directories.values())
        if gained:
            return (
                f"With {TRAILMAPS} it would also select {name_tests(gained)}. "
                "Write that, and leave out what is not wanted."
            )
        return ""

    def _review_neighbours(self, file: SearchedFile) -> Iterator[Note]:
        """Yield the relative paths between a pack and something in `packs` that stays."""
        own = self._entry_of(file.path)
        for found in _SIDEWAYS.finditer(file.text):
            target = posixpath.normpath(posixpath.join(file.directory, found[0]))
            entry = self._entry_of(target)
            if not own or not entry or (entry in self.directories) == (own in self.directories):
                continue
            moved, stays = (own, entry) if own in self.directories else (entry, own)
            if self.directories[moved] != moved:
                message = (
                    f"{found[0]} leads to {entry}, but {moved} moves to {TRAILMAPS} and {stays} "
                    "stays. Move that into a pack, or write the new path."
                )
                yield Note(found.start(), message, file.impact_at(found.start()))

    def _entry_of(self, path: str) -> str | None:
        """Return what a path is, or is in, directly in `packs`. An import has no extension."""
        for home in self._homes:
            if path.startswith(f"{home}/"):
                entry = f"{home}/{path.removeprefix(f'{home}/').partition('/')[0]}"
                return min(
                    self._entries.glob(entry) or self._entries.glob(f"{entry}.*"), default=None
                )
        return None


def _look_up(path: str, home: str, files: FileSet) -> frozenset[str]:
    """Return the files that a path selects, which is written in the directory `home`."""
    start = find_start(path, home, files)
    if start is None:
        return frozenset()
    dropped, base = start
    return files.glob(to_glob(base, "/".join(path.split("/")[dropped:])))


def _is_under_packs_key(file: SearchedFile, offset: int) -> bool:
    keys = re.findall(r"(?m)^[a-zA-Z]\w*", file.code[: offset + len(PACKS)])
    return keys[-1:] == [PACKS] and offset not in file.comments
