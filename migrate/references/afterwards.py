"""The search of scripts for `verify`, `check` and `split`. None of these edits a script."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from migrate.conversion import TRAILMAP, kind_of
from migrate.findings import Finding
from migrate.lineage import FALLBACK_NAME, PLATFORMS, TRAIL_SUFFIX, UNIFIED_NAME, USUAL_CLASSIFIERS
from migrate.model.pack import apply_renames
from migrate.references import search
from migrate.references.files import SearchedFile, may_be_script
from migrate.references.notes import to_findings
from migrate.releases import list_judging_releases
from migrate.settings.table import Settings
from migrate.workspace.baseline import Baseline
from migrate.workspace.discover import Selection
from migrate.workspace.scan import walk
from migrate.workspace.tree import Tree

if TYPE_CHECKING:
    from migrate.references.review import Reviewer

# A piece of `ios.trail.yaml` or of `blaze.yaml`, also as a regex spells it.
_LEGACY_NAME = re.compile(r"\.trail\b|(?<!\w)blaze\\*\.y")


def find_breaks(
    selection: Selection, settings: Settings, moves: Mapping[str, str], baseline: Baseline
) -> list[Finding]:
    """Return a finding for each reference that still names a file that is gone.

    `moves` gives the file that took the place of each one that is gone. A break is an error on
    the same terms as in `convert`.
    """
    # A trail that was split has several successors, and no one path to write instead.
    moves = {old: new for old, new in moves.items() if posixpath.basename(old) != UNIFIED_NAME}
    if not moves:
        return []
    files = set(walk(selection.root, selection.search))
    reviewer = _make_reviewer(selection, settings, files, moves, baseline)
    signs = (*search.SIGNS_OF_TRAILS, *search.SIGNS_OF_PACKS)
    findings = search.report_hidden_scripts(selection)
    for path in sorted(files):
        try:
            file = _read_included(selection, path, signs, files)
        except OSError as error:
            findings.append(search.report_unread(path, error))
            continue
        if file and search.may_hold_reference(path, file.text):
            notes = [replace(note, edits=()) for note in reviewer.review(file)]
            findings += to_findings(path, file.text, notes)
    if not settings.rewrite_references:
        return list(map(selection.options_for.mark_accepted, findings))
    return search.mark_breaks(findings, selection)


def _make_reviewer(
    selection: Selection,
    settings: Settings,
    files: set[str],
    moves: Mapping[str, str],
    baseline: Baseline,
) -> Reviewer:
    """Return a reviewer that sees the files as they were, like the one that `convert` had."""
    from migrate.references.moves import Moves, read_facts
    from migrate.references.packs import PackMoves
    from migrate.references.review import Reviewer

    manifests = {}
    directories = {}
    old_pack_paths = {}  # by their new ones
    for old, new in moves.items():
        if posixpath.basename(new) == TRAILMAP:
            manifests[old] = new
            directories[posixpath.dirname(old)] = posixpath.dirname(new)
            old_pack_paths[new] = old
            old_pack_paths[posixpath.dirname(new)] = posixpath.dirname(old)
    old_files = [apply_renames(path, old_pack_paths) for path in files]
    merged_into = {}  # the moves that are left if the packs' are taken back
    for old, new in moves.items():
        in_old_pack = apply_renames(new, old_pack_paths)
        if kind_of(posixpath.basename(old)) and in_old_pack != old:
            merged_into[old] = in_old_pack

    def read_old(path: str) -> bytes | Finding | None:
        # A pattern also selects files that are newer than the baseline, or that are no tests.
        if path not in baseline.paths:
            return None
        return baseline.read(path)

    def read_new(path: str) -> bytes | None:
        text = search.read_called_file(selection.root, files, apply_renames(path, directories))
        if text is None:
            return None
        return text.encode()

    file_moves = Moves(
        merged_into,
        old_files,
        read_old=lambda path: read_facts(path, read_old(path), settings.lineage),
        read_new=lambda path: read_facts(path, read_new(path), settings.lineage),
        finished=set(merged_into.values()),
        packs=directories,
    )
    return Reviewer(
        file_moves,
        PackMoves(manifests, old_files),
        read_file=lambda path: search.read_called_file(selection.root, files, path),
        exists=lambda path: os.path.lexists(selection.root / path),
    )


def report_split_files(tree: Tree) -> None:
    """Warn of each script that names a file which `split` removes. It has no one successor."""
    removed: dict[str, str] = {}
    for unit in tree.units:
        for change in unit.deletes:
            removed[change.path] = unit.path
    if not removed or not tree.base.is_on_disk:
        return
    from migrate.references.moves import Moves
    from migrate.references.review import Reviewer
    from migrate.references.unselected import review_split_files

    files = set(tree.base.list_files(tree.selection.search))
    reviewer = Reviewer(Moves(removed, files))
    for file in _read_scripts(tree.selection, files):
        notes = review_split_files(file, reviewer.read(file).reading, reviewer.make_matcher(file))
        for found in to_findings(file.path, file.text, notes):
            tree.report(found, "references")


def check_scripts(selection: Selection, settings: Settings) -> list[Finding]:
    """Return the commands that the target lacks, and the patterns that select no trail.

    Only scripts are opened, and only a pattern that misses a selected `trail.yaml` counts.
    """
    files = search.list_files(selection, settings.tracked_only)
    findings: list[Finding] = []
    reviewer = None
    for file in _read_scripts(selection, files):
        if not _LEGACY_NAME.search(file.text) and "trailblaze" not in file.text.lower():
            continue
        from migrate.references.retired import review_calls
        from migrate.references.unselected import review_unselected

        reviewer = reviewer or _make_legacy_reviewer(selection, files)
        reading = reviewer.read(file).reading
        releases = list_judging_releases(selection.options_for(file.path).runs_on)
        matcher = reviewer.make_matcher(file)
        lacking = review_calls(file, reading.calls, releases, reviewer.exists, matcher)
        for found in to_findings(file.path, file.text, lacking):
            found = selection.options_for.mark_accepted(replace(found, fixable=False))
            if not found.accepted:
                found = replace(found, severity="error")
            findings.append(found)
        unselected = review_unselected(file, reading, matcher)
        findings += to_findings(file.path, file.text, unselected)
    return findings


def _make_legacy_reviewer(selection: Selection, files: set[str]) -> Reviewer:
    """Return a reviewer for which each `trail.yaml` is made from a file for every usual device.

    The old files are long gone, so they are made up: a pattern that would select one of them, and
    does not select the `trail.yaml`, was left behind.
    """
    from migrate.references.moves import Moves
    from migrate.references.review import Reviewer

    old_names = [FALLBACK_NAME]
    for device in (*PLATFORMS, *USUAL_CLASSIFIERS):
        old_names.append(device + TRAIL_SUFFIX)
    present = []
    for path in files:
        if path.endswith(".yaml") and os.path.lexists(selection.root / path):
            present.append(path)
    moves: dict[str, str] = {}
    for path in selection.files["trails"]:
        directory, name = posixpath.split(path)
        if name == UNIFIED_NAME:
            for old_name in old_names:
                moves[posixpath.join(directory, old_name)] = path
    for path in present:
        moves.pop(path, None)  # a pattern that selects a real file is not left behind
    return Reviewer(Moves(moves, present, finished=set(moves.values())))


def _read_scripts(selection: Selection, files: set[str]) -> Iterator[SearchedFile]:
    """Yield each script that can be read, and may name a trail or call Trailblaze."""
    signs = (b"trail", b"blaze", *search.SIGNS_OF_CALLS)
    for path in sorted(filter(may_be_script, files)):
        try:
            file = _read_included(selection, path, signs, files)
        except OSError:
            continue
        if file:
            yield file


def _read_included(
    selection: Selection, path: str, signs: Iterable[bytes], files: set[str]
) -> SearchedFile | None:
    """Return a file, unless it is excluded or has none of the signs. Raises OSError."""
    if selection.options_for.is_excluded(path):
        return None
    content = search.read_searched(selection.root, path, signs, files)
    if content is None:
        return None
    return SearchedFile(path, content.text.removeprefix(search.BOM))
