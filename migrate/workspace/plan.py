"""What a run would do, ready to be shown or carried out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from migrate.findings import Finding, Refusal, say_once
from migrate.model.pack import apply_renames
from migrate.workspace.changes import Applied, Change, Unit
from migrate.workspace.discover import find_common_directory
from migrate.workspace.lock import hold_lock
from migrate.workspace.tree import Tree


class Plan:
    """The verified changes to a tree. Nothing is written until `apply()`."""

    def __init__(self, tree: Tree) -> None:
        self.root: Path = tree.root
        self.files: int = len(tree.selection.paths)
        self.units: tuple[Unit, ...] = tuple(tree.compute_difference())
        self.scriptless_edges = tree.scriptless_edges
        self._tree = tree

    def __repr__(self) -> str:
        return f"<Plan for {self.root}: {len(self.changes)} changes, {len(self.findings)} findings>"

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        """Each file that is created, modified or deleted, by path."""
        changes: list[Change] = []
        for unit in self.units:
            changes += unit.changes
        return _sort_by_path(changes)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Errors and warnings, by path and line."""
        return self._collect_findings(self.units)

    @property
    def ok(self) -> bool:
        """Whether everything can be converted: no finding is an error."""
        return all(found.severity != "error" for found in self.findings)

    @property
    def stopped_by(self) -> tuple[Finding, ...]:
        """The errors about the whole repository. While there is one, `apply()` writes nothing."""
        return tuple(sorted(self._tree.stopping_errors))

    def diff(self) -> str:
        """Return a patch for `git apply` in `root`. Write it with `newline=""` to keep any CRLF."""
        return b"".join(unit.patch() for unit in self.units).decode(errors="surrogateescape")

    def apply(self) -> Applied:
        """Make the changes. A unit with an error, or whose files have changed, is left alone."""
        with hold_lock(find_common_directory(self._tree.selection.directories)):
            return self.apply_locked()

    def apply_locked(self) -> Applied:
        """Do as `apply()`, for a caller that has held the lock since before planning."""
        from migrate.workspace.backup import back_up

        if self._tree.stopping_errors:
            return Applied((), self.stopped_by)
        try:
            backup = back_up(self._tree)
        except Refusal as refusal:
            return Applied((), refusal.findings)
        return replace(self._write(), backup=backup)

    def _write(self) -> Applied:
        """Write the edits where the files are, and then move the packs."""
        from migrate.workspace.apply import TreeWriter

        tree = self._tree
        writer = TreeWriter(tree)
        applied = writer.write()
        if not tree.moves or writer.is_stopped:
            return applied
        # A rerun could not finish a file that had left for its new place half converted.
        unmade = tree.changes.keys() - {change.path for change in applied.changes}
        if any(tree.find_final_path(path) != path for path in unmade):
            return applied
        return self._move_packs(applied)

    def findings_after(self, applied: Applied) -> tuple[Finding, ...]:
        """Return the findings with what `apply()` met, less those about results never written."""
        if self._tree.stopping_errors:
            return self.findings
        made = set(applied.changes)
        reported = []
        for unit in self.units:
            is_unwritten = bool(unit.changes) and made.isdisjoint(unit.changes)
            if not is_unwritten:
                reported.append(unit)
        return self._collect_findings(reported) + applied.findings

    def _move_packs(self, written: Applied) -> Applied:
        """Move the packs, and return all that was done, in the paths that the plan shows."""
        from migrate.workspace.mover import PackMover

        mover = PackMover(self._tree)
        mover.run()
        renames = {}
        directories = []
        for pack in mover.moved:
            renames.update(pack.renames)
            directories += [f"{pack.directory}/", f"{pack.destination}/"]
        made = set()
        for change in written.changes:
            if apply_renames(change.path, renames) == change.path:
                made.add(change)
        for change in self.changes:
            is_in_moved_pack = f"{change.path}/".startswith(tuple(directories))
            if is_in_moved_pack or change.path in mover.retargeted:
                made.add(change)
        return Applied(_sort_by_path(made), (*written.findings, *mover.failures))

    def _collect_findings(self, units: Iterable[Unit]) -> tuple[Finding, ...]:
        findings = list(self._tree.findings)
        for unit in units:
            findings += unit.findings
        return tuple(say_once(findings))


def _sort_by_path(changes: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(sorted(changes, key=lambda change: change.path))
