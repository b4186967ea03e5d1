"""Finds, after a migration, what still points at the files that it removed."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping

from migrate.findings import Finding
from migrate.lineage import UNIFIED_NAME
from migrate.references.search import find_references
from migrate.workspace.discover import Selection


def pointing_at_old(
    selection: Selection, moves: Mapping[str, str], existed: Callable[[str], bool]
) -> list[Finding]:
    """A finding for each reference that still names a file that is gone.

    `moves` gives the file that took the place of each one that is gone.
    `existed` says whether one of Trailblaze's files was there before.
    """
    # A trail that was split has several successors, and no one path to write instead.
    moves = {old: new for old, new in moves.items() if posixpath.basename(old) != UNIFIED_NAME}
    if not moves:
        return []
    made = {new for new in moves.values() if not existed(new)}
    found = find_references(
        selection.root,
        selection.search,
        moves,
        lambda path: None,
        rewrite=False,
        excluded=selection.options_for.excluded,
        frozen=lambda path: True,
        existed=lambda path: path not in made,
    )
    return [selection.options_for.marked(f) for conversion, _ in found for f in conversion.findings]
