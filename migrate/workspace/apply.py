"""Carrying out a plan so that no failure, at any point, loses anything.

Every new text is written beside its place and synced, then renamed into place. Only when the
renames are on the disk too is anything deleted.
"""

from __future__ import annotations

import errno
import os
import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from migrate.conversion import KINDS
from migrate.findings import Finding, Refusal, finding
from migrate.workspace import disk
from migrate.workspace.change_detector import ChangeDetector
from migrate.workspace.changes import Applied, Change, Source, Unit
from migrate.workspace.files import io_failure, temporary_name
from migrate.workspace.links import Links, in_safe_order

Task = tuple[Unit, Change]

# These would fail every other unit too, each with a message of its own.
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Writer:
    """Applies units once. One that fails stops there; if `indivisible`, so do all others."""

    def __init__(
        self, root: Path, sources: Mapping[str, Source], links: Links, *, indivisible: bool
    ) -> None:
        self._root = root
        self._detector = ChangeDetector(root, sources)
        self._location = self._detector.location
        self._links = links
        self._indivisible = indivisible
        self._staged: dict[str, str] = {}
        self._pending: set[str] = set()
        self._failures: dict[Unit, Finding] = {}
        self._stopped = False

    @property
    def stopped(self) -> bool:
        """Whether a failure has held back every unit."""
        return self._stopped

    def apply(self, units: Sequence[Unit], temporaries: Iterable[str] = ()) -> Applied:
        units = [unit for unit in units if unit.changes]
        tasks = [(unit, change) for unit in units for change in unit.changes]
        writes = [task for task in tasks if task[1].action != "delete"]
        self._pending = {change.path for _, change in tasks}
        try:
            disk.discard(map(self._location, temporaries))
            for unit in units:
                self._attempt(self._check, (unit, unit.changes[0]))
            for task in tasks:
                self._attempt(self._check_directory, task)
            for task in writes:
                self._attempt(self._stage, task)
            disk.for_each(lambda task: self._attempt(self._sync_text, task), writes)
            self._flush(writes)
            self._replace(units)
            self._clear_away(units)
        finally:
            disk.discard(self._staged.values())
        made = sorted((c for _, c in tasks if c.path not in self._pending), key=lambda c: c.path)
        return Applied(tuple(made), tuple(sorted(self._failures.values())))

    def _replace(self, units: Sequence[Unit]) -> None:
        """Rename into place each new text that no link leads to, and sync the new names."""

        def rename(some: Iterable[Unit]) -> None:
            for task in self._unlinked_writes(some):
                self._attempt(self._rename, task)

        if self._indivisible:
            rename(units)
        else:
            disk.for_each(lambda unit: rename([unit]), units)
        # A unit that only deletes may rely on a rename that a killed run never synced.
        unsynced = [(u, u.changes[0]) for u in units if u.changes[0].action == "delete"]
        unsynced += self._unlinked_writes(units)
        disk.for_each(lambda task: self._attempt(self._sync_name, task), unsynced)
        self._flush(unsynced)

    def _flush(self, tasks: Iterable[Task]) -> None:
        """If the drive does not confirm what was synced, no unit may go on."""
        tasks = [task for task in tasks if task[0] not in self._failures]
        if tasks and not self._stopped:
            try:
                disk.flush_drives(os.path.dirname(self._location(c.path)) for _, c in tasks)
            except OSError as error:
                self._fail(tasks[0][0], io_failure("write the file", tasks[0][1].path, error))
                self._stopped = True

    def _unlinked_writes(self, units: Iterable[Unit]) -> list[Task]:
        tasks = ((unit, change) for unit in units for change in unit.changes)
        return [(u, c) for u, c in tasks if c.action != "delete" and c.path not in self._links]

    def _clear_away(self, units: Sequence[Unit]) -> None:
        """All that involves a link, in a safe order; then the other deletes."""
        linked = {unit: None for unit in units if any(map(self._involves_link, unit.changes))}
        self._finish(in_safe_order(list(linked), self._links))
        deleting = [u for u in units if u not in linked and u.changes[-1].action == "delete"]
        # Trails name edges, and edges name waypoints: a merged twin goes after what names it.
        for kind in KINDS:
            disk.for_each(
                lambda unit: self._finish([(unit, change) for change in unit.changes]),
                [unit for unit in deleting if unit.kind == kind],
            )

    def _finish(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            if task[1].action == "delete":
                self._attempt(self._delete, task)
            elif task[1].path in self._pending:
                self._attempt(self._rename, task)
                self._attempt(self._sync_name, task)
                self._flush([task])

    def _attempt(self, operation: Callable[[Unit, Change], None], task: Task) -> None:
        unit, change = task
        if self._stopped or unit in self._failures:
            return
        try:
            operation(unit, change)
        except Refusal as refusal:
            self._fail(unit, refusal.findings[0])
        except OSError as error:
            verb = "delete" if change.action == "delete" else "write"
            self._fail(unit, io_failure(f"{verb} the file", change.path, error))
            self._stopped |= error.errno in _FATAL

    def _fail(self, unit: Unit, failure: Finding) -> None:
        if not self._stopped:
            self._failures[unit] = failure
        self._stopped |= self._indivisible

    def _check(self, unit: Unit, _: Change) -> None:
        self._detector.start(unit)

    def _check_directory(self, _: Unit, change: Change) -> None:
        """Raise unless the file's directory can be written.

        A merged file must not be written beside a copy that then cannot be deleted.
        """
        disk.expect_writable(os.path.dirname(self._location(change.path)))

    def _stage(self, _: Unit, change: Change) -> None:
        assert change.content is not None
        directory, name = os.path.split(self._location(change.path))
        if not os.path.isdir(directory):
            os.makedirs(directory)
        self._staged[change.path] = os.path.join(directory, temporary_name(name))
        if change.is_link:
            disk.link_new(self._staged[change.path], os.fsdecode(change.content.read()))
        else:
            disk.write_new(self._staged[change.path], change.content.read(), change.source)

    def _sync_text(self, _: Unit, change: Change) -> None:
        if not change.is_link:
            disk.sync(self._staged[change.path])

    def _rename(self, unit: Unit, change: Change) -> None:
        self._await_links(change.path, but=unit.sources)
        self._detector.expect_unchanged(change.path)
        os.replace(self._staged[change.path], self._location(change.path))
        del self._staged[change.path]
        self._pending.remove(change.path)

    def _sync_name(self, unit: Unit, change: Change) -> None:
        path = unit.path if change.action == "delete" else change.path
        disk.sync(os.path.dirname(self._location(path)))

    def _delete(self, unit: Unit, change: Change) -> None:
        for other in unit.changes:
            if other.action != "delete" and other.path in self._pending:
                raise _waiting(change.path, other.path)
        self._await_links(change.path)
        self._detector.expect_unchanged(change.path)
        os.unlink(self._location(change.path))
        self._pending.remove(change.path)
        if posixpath.dirname(change.path) != posixpath.dirname(unit.path):
            disk.prune(self._root, posixpath.dirname(change.path), spared=self._links)

    def _await_links(self, path: str, but: Sequence[str] = ()) -> None:
        for link in self._links.get(path, ()):
            if link in self._pending and link not in but:
                raise _waiting(path, link)

    def _involves_link(self, change: Change) -> bool:
        return change.path in self._links or change.source.link is not None


def _waiting(path: str, other: str) -> Refusal:
    message = f"The file is left as it is, because {other} must be converted first and was not."
    return Refusal(finding("io-error", path, 1, message))
