"""Find the scripts and documents that a migration edited, for the HTML page of `verify`.

They are only shown. Whether they still run the same tests is for `references/` to say.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from migrate.conversion import kind_of
from migrate.references import search
from migrate.workspace.baseline import read_old_files
from migrate.workspace.discover import Selection
from migrate.workspace.files import read_content
from migrate.workspace.patch import format_edit

# As in `trail.yaml`, `trailmaps/` and `trailblaze run`. Other edits since the old revision, such
# as a new paragraph in the README, are no part of the migration.
_NAMES_TESTS = re.compile(rb"trail|blaze|\bpacks?[/.]|\.shortcut|\.waypoint")
_SIGNS = (b"trail", b"blaze", b".shortcut", b".waypoint")


def find_rewritten_files(
    selection: Selection, places: Sequence[Path], against: str
) -> dict[str, bytes]:
    """Return the patch of each file, other than a test, that has changed where it names tests."""
    candidates = _list_candidates(selection)
    patches = {}
    for path, old in read_old_files(against, places, selection.root, candidates).items():
        new = read_content(selection.root, path)
        if not isinstance(new, bytes):
            continue
        changed_lines = set(old.splitlines()).symmetric_difference(new.splitlines())
        if any(map(_NAMES_TESTS.search, changed_lines)):
            patches[path] = format_edit(path, old, new)
    return patches


def _list_candidates(selection: Selection) -> Collection[str]:
    """Return today's text files that may name a test, without the tests themselves."""
    files = search.list_files(selection)
    candidates = set()
    for path in files:
        if kind_of(posixpath.basename(path)) or selection.options_for.is_excluded(path):
            continue
        try:
            if search.read_searched(selection.root, path, _SIGNS, files):
                candidates.add(path)
        except OSError:
            continue  # the search for references has reported it
    return candidates
