"""The last stage: repair what other files say of the files that go, or stop the run."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from migrate.conversion import Conversion, kind_of
from migrate.findings import Finding, Location, Refusal
from migrate.lineage import UNIFIED_NAME
from migrate.references import search
from migrate.references.files import SearchedFile, may_be_script
from migrate.releases import list_judging_releases
from migrate.settings.table import Settings
from migrate.source import read
from migrate.workspace import git
from migrate.workspace.files import Snapshot
from migrate.workspace.tree import Tree

if TYPE_CHECKING:
    from migrate.references.notes import Note
    from migrate.references.review import Reviewer


class _OriginalLine(NamedTuple):
    """A line of one of the old files that a result is made from."""

    location: Location
    text: str


def update_references(tree: Tree, settings: Settings) -> None:
    """Add a unit for each file that is repaired, and stop the run for each break.

    These come last among the writes, and so before the deletes that tell a rerun what moved.
    """
    _ReferenceStage(tree, settings).run()


class _ReferenceStage:
    """One search of the repository, for the files that a plan moves."""

    def __init__(self, tree: Tree, settings: Settings) -> None:
        self._tree = tree
        self._settings = settings
        self._moves: dict[str, str] = {}  # by their paths before any pack has moved
        self._sources = {unit.path: unit.sources for unit in tree.units}
        for unit in tree.units:
            for change in unit.changes:
                if change.action == "delete":
                    self._moves[change.path] = unit.path
        # A new file that needs no write is there already: an interrupted run has made it.
        self._finished = set(self._moves.values()).difference(tree.changes)
        self._deleted_earlier: dict[str, str] = {}
        if self._finished or tree.moves:
            self._deleted_earlier = _find_deleted_trails(tree)
        self._finished.update(set(self._deleted_earlier.values()).difference(tree.changes))
        self._moves.update(self._deleted_earlier)
        self._has_moves = bool(self._moves or tree.moves)
        if self._has_moves:
            self._files = set(tree.base.list_files(tree.selection.search))
        else:
            self._files = search.list_files(tree.selection)

    def run(self) -> None:
        """Review each file that may hold a reference."""
        tree = self._tree
        if self._has_moves:
            for found in search.report_hidden_scripts(tree.selection):
                tree.stop_unless_accepted(found)
        signs = self._list_signs()
        paths = self._list_searched_paths() - _list_files_with_io_errors(tree)
        for path in sorted(paths):
            if tree.selection.options_for.is_excluded(path):
                continue
            try:
                content = self._read_searched(path, signs)
            except OSError as error:
                if self._has_moves:
                    tree.report(search.report_unread(path, error), "references")
                continue
            if content and search.may_hold_reference(path, content.text):
                self._update_file(path, content)

    def _list_signs(self) -> list[bytes]:
        """Return the texts of which a file needs one to be worth a review in this run."""
        signs = list(search.SIGNS_OF_CALLS)
        if self._tree.moves:
            signs += search.SIGNS_OF_PACKS
        if self._has_moves:
            signs += search.SIGNS_OF_TRAILS
        return signs

    def _list_searched_paths(self) -> set[str]:
        """Return the files that are there afterwards, or only the scripts if nothing moves."""
        if not self._has_moves:  # a script may still use a command that the target lacks
            return set(filter(may_be_script, self._files))
        paths = self._files.union(self._moves.values(), self._tree.changes)
        return paths.difference(self._moves)

    def _read_searched(self, path: str, signs: Sequence[bytes]) -> search.SearchedText | None:
        """Return an edited file, or one on the disk that has a sign. Raises OSError."""
        edited = self._tree.read_edited_text(path)
        if edited is not None:
            return search.SearchedText(edited, is_writable=True)
        if self._has_moves and kind_of(posixpath.basename(path)):
            signs = search.SIGNS_IN_A_TRAIL
        return search.read_searched(self._tree.root, path, signs, self._files)

    @cached_property
    def _reviewer(self) -> Reviewer:
        # The readers are slow to import, and most runs with nothing to move need none.
        from migrate.references.moves import Moves, read_facts
        from migrate.references.packs import PackMoves
        from migrate.references.review import Reviewer

        tree = self._tree
        lineage = self._settings.lineage
        manifests = {move.pack.manifest: move.pack.new_manifest for move in tree.moves}
        packs = PackMoves(manifests, self._files)
        moves = Moves(
            self._moves,
            self._files,
            read_old=lambda path: read_facts(path, self._read_old(path), lineage),
            read_new=lambda path: read_facts(path, tree.read(path), lineage),
            finished=self._finished,
            packs=packs.directories,
        )
        return Reviewer(
            moves,
            packs,
            releases=list_judging_releases(tree.selection.options_for("").runs_on),
            read_file=lambda path: search.read_called_file(tree.root, self._files, path),
            exists=tree.base.exists,
        )

    def _read_old(self, path: str) -> bytes | None:
        """Return a file as it was. One that an interrupted run deleted is read from git's index."""
        if path not in self._deleted_earlier:
            return self._tree.read_original(path)
        try:
            return os.fsencode(git.run(self._tree.root, ["cat-file", "blob", f":./{path}"]))
        except git.GitError:
            return None

    def _update_file(self, path: str, content: search.SearchedText) -> None:
        """Stage the repairs of one file, and report the references that are left."""
        from migrate.references.notes import to_findings
        from migrate.references.spelling import TextEdit, apply_edits

        tree = self._tree
        text = content.text.removeprefix(search.BOM)
        file = SearchedFile(path, text)
        edits: list[TextEdit] = []
        unrepaired = []
        for note in self._reviewer.review(file):
            may_edit_file = content.is_writable and not self._is_untouchable(path)
            if not may_edit_file or self._is_kept_value(file, note):
                note = replace(note, edits=())
            if note.edits and self._may_rewrite(note):
                edits += note.edits
            else:
                unrepaired.append(note)
        findings = list(to_findings(path, text, unrepaired, edits))
        bom = content.text.removesuffix(text)
        new_text = bom + apply_edits(text, edits)

        writes = {}
        snapshots = {}
        if tree.read_edited_text(path) is not None:
            findings = _place_in_sources(tree, path, findings)
            if edits:
                tree.amend(path, new_text)
        elif edits:
            snapshot = tree.base.read(path)
            if isinstance(snapshot, Snapshot):
                # If the file has changed since it was searched, nothing is written.
                snapshots[path] = snapshot.with_content(content.text.encode())
                writes[path] = new_text
                tree.indivisible = True  # the script needs all the new files that it now names
        warnings = report_breaks(tree, self._settings, findings)
        if warnings or writes:
            conversion = Conversion("references", path, (path,), writes, findings=tuple(warnings))
            tree.add(conversion, snapshots)

    def _may_rewrite(self, note: Note) -> bool:
        """Return whether the settings allow a note's edits. `--no-upgrade` also spares commands."""
        is_upgrade = note.code == "will-not-run"
        return self._settings.rewrite_references and (self._settings.upgrade or not is_upgrade)

    def _is_kept_value(self, file: SearchedFile, note: Note) -> bool:
        """Return whether a path is in a value that became a comment, and so has to stay."""
        if file.language != "trailblaze" or not note.edits or note.offset not in file.comments:
            return False
        end = max(edit.end for edit in note.edits)
        written = file.text[note.offset : end]
        sources = self._tree.get_origins(file.path) or self._sources.get(file.path, ())
        for path, content in _read_originals(self._tree, sources).items():
            with suppress(Refusal):
                # This has every value, with each backslash doubled, and no comment.
                values = str(read(path, content).data)
                if written in values.replace("\\\\", "\\"):
                    return True
        return False

    def _is_untouchable(self, path: str) -> bool:
        # A repair of a file that git overlooks would never reach a commit.
        return path in self._untouchable or self._tree.git.is_overlooked(path)

    @cached_property
    def _untouchable(self) -> set[str]:
        """The files that no repair may edit: held ones, and the targets of converted links."""
        tree = self._tree
        frozen = tree.find_held_files()
        for path, original in tree.originals.items():
            if original.link is not None:
                target = (tree.root / path).resolve()
                if target.is_relative_to(tree.root):
                    frozen.add(target.relative_to(tree.root).as_posix())
        return frozen.difference(tree.changes)


def report_breaks(tree: Tree, settings: Settings, findings: Sequence[Finding]) -> list[Finding]:
    """Stop the run for each break that the user has not taken on. Return the other findings."""
    if not settings.rewrite_references:
        return list(findings)
    warnings = []
    for found in search.mark_breaks(findings, tree.selection):
        if found.severity == "error":
            tree.stop(found)
        else:
            warnings.append(found)
    return warnings


def _find_deleted_trails(tree: Tree) -> dict[str, str]:
    """Return the `trail.yaml` of each legacy file that an interrupted run has deleted.

    With them, the rerun judges each script by the files that the first run saw. Git's index still
    has those files.
    """
    deleted = {}
    for path, file in git.list_tracked(tree.root).items():
        directory, name = posixpath.split(path)
        if kind_of(name) != "trails" or file.is_sparse or os.path.lexists(tree.root / path):
            continue
        new = posixpath.join(directory, UNIFIED_NAME)
        if tree.base.exists(new):
            deleted[path] = new
    return deleted


def _list_files_with_io_errors(tree: Tree) -> set[str]:
    paths: set[str] = set()
    for unit in tree.units:
        paths.update(found.path for found in unit.findings if found.code == "io-error")
    return paths


def _read_originals(tree: Tree, paths: Iterable[str]) -> dict[str, bytes]:
    contents = {}
    for path in paths:
        if path in tree.originals:
            contents[path] = tree.originals[path].content.read()
    return contents


def _place_in_sources(tree: Tree, path: str, findings: Sequence[Finding]) -> list[Finding]:
    """Return a result's findings at their lines in the old files, since a preview has no other."""
    if not findings:
        return []
    lines = (tree.read_edited_text(path) or "").split("\n")
    originals = []
    for source, content in _read_originals(tree, tree.get_origins(path)).items():
        for number, text in enumerate(content.decode(errors="replace").split("\n"), 1):
            originals.append(_OriginalLine(Location(source, number), text))
    return [_place_in_source(found, lines, originals) for found in findings]


def _place_in_source(found: Finding, lines: list[str], originals: list[_OriginalLine]) -> Finding:
    """Return a finding at the old line that ends as its own line does, if there is one."""
    found = replace(found, result=Location(found.path, found.line))
    ending = lines[found.line - 1][found.column - 1 :].rstrip()
    candidates = [line for line in originals if line.text.rstrip().endswith(ending)]
    if not candidates:
        return found
    # If the text occurs several times, the second in the result is the second in the sources.
    occurrence = sum(line.rstrip().endswith(ending) for line in lines[: found.line - 1])
    location, text = candidates[min(occurrence, len(candidates) - 1)]
    return replace(found, path=location.path, line=location.line, column=text.rindex(ending) + 1)
