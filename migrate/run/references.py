"""Adds to a plan what other files say of the files that it moves."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from migrate.planning.draft import Draft
from migrate.workspace.discover import Selection


def add_references(
    draft: Draft, selection: Selection, *, rewrite: bool, moved: Mapping[str, str] | None = None
) -> None:
    """Add a unit for each file that names a moved one.

    They come last among the writes, and so before the deletes that tell a rerun what moved.
    """
    moves = {
        change.path: unit.path
        for unit in draft.units
        for change in unit.changes
        if change.action == "delete"
    } | dict(moved or {})
    if not moves:
        return
    from migrate.references.search import find_references

    changes, options_for = draft.changes(), selection.options_for
    reported = {f.path for unit in draft.units for f in unit.findings if f.code == "io-error"}
    for conversion, snapshots in find_references(
        draft.root,
        selection.search,
        moves,
        lambda path: changes[path].text if path in changes else None,
        rewrite=rewrite,
        excluded=lambda path: path in reported or options_for.excluded(path),
    ):
        marked = replace(conversion, findings=tuple(map(options_for.marked, conversion.findings)))
        unit = draft.unit(marked, snapshots)
        draft.units.append(unit)
        draft.indivisible |= bool(unit.changes)
