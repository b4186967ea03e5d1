"""What a run would do, ready to be shown or carried out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from migrate.findings import Finding
from migrate.workspace.changes import Applied, Change, Unit
from migrate.workspace.discover import Selection, common_directory
from migrate.workspace.draft import Draft
from migrate.workspace.links import Links
from migrate.workspace.lock import locked

if TYPE_CHECKING:
    from migrate.workspace.moves import PackMoves


class Plan:
    """The verified changes to a tree. Nothing is written until `apply()`."""

    def __init__(self, selection: Selection, draft: Draft, links: Links) -> None:
        self.root: Path = selection.root
        self.files: int = sum(map(len, selection.files.values()))
        self.units: tuple[Unit, ...] = tuple(
            draft.moves.shown(draft.units) if draft.moves else draft.units
        )
        self._selection = selection
        self._draft = draft
        self._links = links

    def __repr__(self) -> str:
        return f"<Plan for {self.root}: {len(self.changes)} changes, {len(self.findings)} findings>"

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        """Each file that is created, modified or deleted, by path."""
        return _by_path(change for unit in self.units for change in unit.changes)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Errors and warnings, by path and line."""
        return self._findings_of(self.units)

    @property
    def ok(self) -> bool:
        """Whether everything can be converted: no finding is an error."""
        return all(found.severity != "error" for found in self.findings)

    def diff(self) -> str:
        """A patch for `git apply` in `root`. Write it out with `newline=""` to keep any CRLF."""
        return b"".join(unit.patch() for unit in self.units).decode(errors="surrogateescape")

    def apply(self) -> Applied:
        """Make the changes. A unit with an error, or whose files have changed, is left alone."""
        with locked(common_directory(self._selection.directories)):
            return self.apply_locked()

    def apply_locked(self) -> Applied:
        """As `apply()`, for a caller that has held the lock since before planning."""
        from migrate.workspace.apply import Writer

        draft = self._draft
        writer = Writer(self.root, draft.sources, self._links, indivisible=draft.indivisible)
        applied = writer.apply(draft.units, self._selection.temporaries)
        if draft.moves is None or writer.stopped:
            return applied
        # A rerun could not finish a file that had left for its new place half converted.
        unmade = draft.changes().keys() - {change.path for change in applied.changes}
        if any(draft.moves.place_of(path) != path for path in unmade):
            return applied
        return self._moved(draft.moves, applied)

    def _moved(self, moves: PackMoves, applied: Applied) -> Applied:
        from migrate.workspace.mover import Mover

        mover = Mover(moves)
        mover.run()
        done = replace(moves, moves=mover.moved)
        made = {change for change in applied.changes if done.place_of(change.path) == change.path}
        made.update(c for c in self.changes if done.involves(c) or c.path in mover.retargeted)
        return Applied(
            _by_path(made), applied.findings + ((mover.failure,) if mover.failure else ())
        )

    def findings_after(self, applied: Applied) -> tuple[Finding, ...]:
        """The plan's findings, with what `apply()` met.

        The warnings about results that it did not write are left out.
        """
        made = set(applied.changes)
        begun = (unit for unit in self.units if not unit.changes or made.intersection(unit.changes))
        return self._findings_of(begun) + applied.findings

    def _findings_of(self, units: Iterable[Unit]) -> tuple[Finding, ...]:
        found = (found for unit in units for found in unit.findings)
        return once_a_run([*self._selection.findings, *found])


def _by_path(changes: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(sorted(changes, key=lambda change: change.path))


def once_a_run(findings: list[Finding]) -> tuple[Finding, ...]:
    """The findings in order, with one `keyed-body` standing for all."""
    keyed = sorted((f for f in findings if f.code == "keyed-body"), key=lambda f: (f.accepted, f))
    return tuple(sorted([*keyed[:1], *(f for f in findings if f.code != "keyed-body")]))
