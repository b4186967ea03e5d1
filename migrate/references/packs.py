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
from migrate.references.files import SearchedFile, Span
from migrate.references.mentions import PathScanner, PathSpeller
from migrate.references.notes import Note, name_tests
from migrate.references.patterns import WILDCARD, FileSet, find_anchor, to_glob
from migrate.references.spelling import UNKNOWN, Spelling, TextEdit, preview_span

# The word `packs`, but not in `unpacks` or `packs-old`; or `pack.yaml`.
PACK_PATH = re.compile(rf"(?<![^\W_])(?<![.-])(?:{PACKS}(?![^\W_]|[-.]\w|_\w)|pack\.yaml)")

# A path that leaves its directory, such as `../shared/login`.
_PATH_TO_NEIGHBOUR = re.compile(r"(?<![\w./])(?:\./)?\.\./[\w./-]+")
# What stands before the name in `find . -name 'pack.yaml'`.
_FINDS_BY_NAME = re.compile(r"""-i?name ["']?\Z""")
# A command after which a bare word is a directory, as in `cd packs`.
_TAKES_DIRECTORY = re.compile(r"\b(?:cd|ls|find|pushd) +\Z")
# A path up to an entry, such as the `packs/shop` of `packs/shop/tools/go.ts`.
_ENTRY = re.compile(rf"(?:\A|/)(?:{PACKS}|{TRAILMAPS})/[^/]+")
# A part of a path that is no glob, no variable and no `..`.
_PLAIN_NAME = re.compile(r"[\w-][\w.-]*")


class PackMoves:
    """The packs that move, among all that is in a directory called `packs`.

    An entry is a file or a directory that lies directly in some `packs` or `trailmaps`.
    `manifests` gives each one's new manifest by its old one. `files` exist before the moves.
    """

    def __init__(self, manifests: Mapping[str, str], files: Iterable[str]) -> None:
        self._manifests = manifests
        self.directories: dict[str, str] = {}
        for old, new in manifests.items():
            self.directories[posixpath.dirname(old)] = posixpath.dirname(new)
        self._homes = {posixpath.dirname(directory) for directory in self.directories}
        entries = set(self.directories)
        all_manifests = set(manifests)
        if not manifests:
            files = ()  # no path can lead to a pack that moves
        for path in files:
            for entry in _ENTRY.finditer(path):
                entries.add(path[: entry.end()])
            if posixpath.basename(path) in (PACK, TRAILMAP):
                all_manifests.add(path)
        self._entries = FileSet(entries)
        self._all_manifests = FileSet(all_manifests)

    def holds(self, path: str) -> bool:
        """Return whether a file is in a pack, or in a neighbour of one."""
        return any(path.startswith(f"{home}/") for home in self._homes)

    def review(self, file: SearchedFile, scanner: PathScanner) -> Iterator[Note]:
        """Yield a note for each path in a file that leads to a pack that moves."""
        if not self._manifests:
            return
        speller = PathSpeller(file)
        spans = [span for span in scanner.find(file, PACK_PATH) if not prose.is_history(file, span)]
        targets = prose.find_link_targets(file, spans)
        names_a_pack = self.holds(file.path)
        for span in spans:
            if file.name == SETTINGS and _is_under_packs_key(file, span.start):
                continue  # `old-layout` says what takes the place of that key
            path = prose.spell_link(file, span) if prose.is_url(file, span) else speller.spell(span)
            if span in targets:  # a link's label gets the start of its target
                whole = speller.spell(targets[span])
                path = Spelling.from_text(whole.text[: len(whole) - len(path)]) + path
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
        renames = {}  # by the index of the part
        obstacle = ""
        for index, part in enumerate(parts):
            if part != PACKS:
                continue
            entries = self._find_entries(file, span, parts, index)
            if any(map(self._is_moving, entries)):
                renames[index] = TRAILMAPS
                obstacle = self._find_obstacle(parts, index, entries)
        is_near_pack = names_a_pack or bool(renames)
        if parts[-1] == PACK and self._is_moving_manifest(file, span, path.text, is_near_pack):
            renames[len(parts) - 1] = TRAILMAP

        edits: list[TextEdit] = []
        for index, new in renames.items():
            start = sum(len(part) + 1 for part in parts[:index])
            edits += path.make_edits(start, start + len(parts[index]), new)
        # A `packs` that comes from a variable gets its note where the variable is set.
        edits = [edit for edit in edits if span.holds(edit.start)]
        if not edits:
            return None
        written = file.read(span)
        impact = file.get_impact_at(span.start)
        if obstacle:
            return Note(span.start, f"{written} holds packs that move. {obstacle}", impact)
        new = preview_span(file.text, span, edits)
        return Note(span.start, f"{written} becomes {new}. Write that here.", impact, tuple(edits))

    def _is_moving(self, entry: str) -> bool:
        return self.directories.get(entry, entry) != entry

    def _is_moving_manifest(
        self, file: SearchedFile, span: Span, path: str, is_near_pack: bool
    ) -> bool:
        """Return whether a path that ends in `pack.yaml` means only manifests that move.

        Other tools have a `pack.yaml` too. So the path needs a directory, as `shop/pack.yaml` has,
        or has to be `is_near_pack`: in a pack, or in a file that has named one.
        """
        directory = posixpath.basename(posixpath.dirname(path))
        is_bare = "/" not in path
        if is_bare and file.is_prose(span.start) and not self.holds(file.path):
            return False  # "each pack has a pack.yaml" is about any pack
        manifests = _look_up(path, file.directory, self._all_manifests)
        if is_bare and _FINDS_BY_NAME.search(file.read_before(span.start)):
            manifests = self._all_manifests.glob(f"**/{PACK}")
            is_near_pack = file.is_script
        is_about_a_pack = is_near_pack or bool(re.fullmatch(r"[\w-]+", directory))
        return is_about_a_pack and bool(manifests) and manifests <= self._manifests.keys()

    def _find_entries(
        self, file: SearchedFile, span: Span, parts: list[str], index: int
    ) -> frozenset[str]:
        """Return what a path leads to in the directory `packs`, which is its part `index`.

        The word alone is a path only after a command such as `cd`. Where the path's start is
        unknown, as in `$ASSETS/packs/`, a parent, a pack's id or `pack.yaml` has to show that these
        are meant.
        """
        if len(parts) == 1 and not _TAKES_DIRECTORY.search(file.read_before(span.start)):
            return frozenset()
        following = _get_part(parts, index + 1)
        has_parent = bool(_PLAIN_NAME.fullmatch(_get_part(parts, index - 1)))
        has_id = bool(_PLAIN_NAME.fullmatch(following))
        if not following or following == "**" or UNKNOWN in following:
            following = "*"
        path = "/".join([*parts[: index + 1], following])
        anchor = find_anchor(path, file.directory, self._entries)
        if anchor is None:
            return frozenset()
        is_guess = UNKNOWN in parts[0] or anchor.is_anywhere
        if is_guess and not (has_parent or has_id or parts[-1] == PACK):
            return frozenset()
        return self._entries.glob(anchor.make_glob(path))

    def _find_obstacle(self, parts: list[str], index: int, entries: frozenset[str]) -> str:
        """Return why a path would select other entries with `trailmaps` as its part, or ""."""
        staying = set()
        for entry in entries.difference(self.directories):
            if self._may_lead_into(parts, index, entry):
                staying.add(entry)
        if staying:
            return f"It also leads to {name_tests(staying)}, which stays. Name both directories."

        # `packs/*` must not gain a trailmap that is in `trailmaps` already.
        following = _get_part(parts, index + 1)
        if not WILDCARD.search(following.replace(UNKNOWN, "")):
            return ""
        gained: set[str] = set()
        for entry in entries:
            home = posixpath.dirname(self.directories.get(entry, entry))
            gained |= self._entries.glob(to_glob(home, following.replace("**", "*")))
        gained -= set(self.directories.values())
        if gained:
            return (
                f"With {TRAILMAPS} it would also select {name_tests(gained)}. "
                "Write that, and leave out what is not wanted."
            )
        return ""

    def _may_lead_into(self, parts: list[str], index: int, entry: str) -> bool:
        """Return whether the rest of a path fits an entry: `packs/*/tools` fits no README.md."""
        needs_directory = len(parts) > index + 2 or parts[-1] == ""
        if needs_directory and "." in posixpath.basename(entry):
            return False
        return parts[-1] != PACK or f"{entry}/{PACK}" in self._all_manifests.paths

    def _review_neighbours(self, file: SearchedFile) -> Iterator[Note]:
        """Yield a note for each relative path between a pack and an entry that stays."""
        own = self._find_entry(file.path)
        for found in _PATH_TO_NEIGHBOUR.finditer(file.text):
            target = posixpath.normpath(posixpath.join(file.directory, found[0]))
            entry = self._find_entry(target)
            if not own or not entry:
                continue
            # Either end of the path may be the pack.
            moved, stays = own, entry
            if entry in self.directories:
                moved, stays = entry, own
            if self._is_moving(moved) and stays not in self.directories:
                message = (
                    f"{found[0]} leads to {entry}, but {moved} moves to {TRAILMAPS} and {stays} "
                    "stays. Move that into a pack, or write the new path."
                )
                yield Note(found.start(), message, file.get_impact_at(found.start()))

    def _find_entry(self, path: str) -> str | None:
        """Return the entry that a path is, or is in."""
        for home in self._homes:
            if path.startswith(f"{home}/"):
                name = path.removeprefix(f"{home}/").partition("/")[0]
                entries = self._entries.glob(f"{home}/{name}")
                if not entries:  # `import "../shared"` leaves out the extension
                    entries = self._entries.glob(f"{home}/{name}.*")
                return min(entries, default=None)
        return None


def _look_up(path: str, home: str, files: FileSet) -> frozenset[str]:
    """Return the files that a path selects, which is written in the directory `home`."""
    anchor = find_anchor(path, home, files)
    if anchor is None:
        return frozenset()
    return files.glob(anchor.make_glob(path))


def _get_part(parts: list[str], index: int) -> str:
    if 0 <= index < len(parts):
        return parts[index]
    return ""


def _is_under_packs_key(file: SearchedFile, offset: int) -> bool:
    """Return whether the last top-level key of YAML, up to an offset, is `packs`."""
    keys = re.findall(r"(?m)^[a-zA-Z]\w*", file.code[: offset + len(PACKS)])
    return keys[-1:] == [PACKS] and offset not in file.comments
