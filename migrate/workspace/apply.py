"""Carrying out a plan so that no failure, at any point, loses anything.

Every new text is written beside its place and synced, then renamed into place. Only when the
renames are on the disk too is anything deleted.
"""

from __future__ import annotations

import errno
import os
import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from migrate.conversion import KINDS
from migrate.findings import Finding, Refusal, finding
from migrate.workspace import disk
from migrate.workspace.changes import Change, Source, Unit
from migrate.workspace.files import io_failure, read_snapshot, temporary_name
from migrate.workspace.links import Links, in_safe_order

Step = tuple[Unit, Change]

# These would fail every other unit too, each with a message of its own.
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass(frozen=True)
class Applied:
    """The changes that were made, and an `io-error` finding for what prevented the others."""

    changes: tuple[Change, ...]
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        return not self.findings


class Writer:
    """Applies units once. One that fails stops there; if `indivisible`, so do all others."""

    def __init__(
        self, root: Path, sources: Mapping[str, Source], links: Links, *, indivisible: bool
    ) -> None:
        self._root = root
        self._sources = sources
        self._links = links
        self._indivisible = indivisible
        self._stamps: dict[str, tuple[int, ...] | None] = {}
        self._staged: dict[str, str] = {}
        self._pending: set[str] = set()
        self._failures: dict[Unit, Finding] = {}
        self._stopped = False

    def apply(self, units: Sequence[Unit], leftovers: Iterable[str] = ()) -> Applied:
        units = [unit for unit in units if unit.changes]
        steps = [(unit, change) for unit in units for change in unit.changes]
        writes = [step for step in steps if step[1].action != "delete"]
        self._pending = {change.path for _, change in steps}
        try:
            disk.discard(map(self._location, leftovers))
            for unit in units:
                self._attempt(self._check, (unit, unit.changes[0]))
            for step in writes:
                self._attempt(self._stage, step)
            disk.for_each(lambda step: self._attempt(self._sync_text, step), writes)
            self._commit(units, [step for step in writes if step[1].path not in self._links])
        finally:
            disk.discard(self._staged.values())
        made = sorted((c for _, c in steps if c.path not in self._pending), key=lambda c: c.path)
        return Applied(tuple(made), tuple(sorted(self._failures.values())))

    def _commit(self, units: Sequence[Unit], unlinked_writes: Sequence[Step]) -> None:
        for step in unlinked_writes:
            self._attempt(self._rename, step)
        # A unit that only deletes may rely on a rename that a killed run never synced.
        unsynced = [*unlinked_writes]
        unsynced += [(u, u.changes[0]) for u in units if u.changes[0].action == "delete"]
        disk.for_each(lambda step: self._attempt(self._sync_name, step), unsynced)
        linked = {unit: None for unit in units if any(map(self._involves_link, unit.changes))}
        self._finish(in_safe_order(list(linked), self._links))
        deleting = [u for u in units if u not in linked and u.changes[-1].action == "delete"]
        # Trails name edges, and edges name waypoints: a merged twin goes after what names it.
        for kind in KINDS:
            disk.for_each(
                lambda unit: self._finish([(unit, change) for change in unit.changes]),
                [unit for unit in deleting if unit.kind == kind],
            )

    def _finish(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if step[1].action == "delete":
                self._attempt(self._delete, step)
            elif step[1].path in self._pending:
                self._attempt(self._rename, step)
                self._attempt(self._sync_name, step)

    def _attempt(self, operation: Callable[[Unit, Change], None], step: Step) -> None:
        unit, change = step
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
        """The unit's files are as the plan saw them. From here on their stamps stand for that."""
        for path in dict.fromkeys((*unit.sources, *(change.path for change in unit.changes))):
            self._stamps[path] = disk.stamp(self._location(path))
            if source := self._sources.get(path):
                now = read_snapshot(self._root, path)
                if isinstance(now, Finding) and self._stamps[path] is not None:
                    raise Refusal(now)
                if isinstance(now, Finding) or not source.matches(now):
                    raise _changed(path)
        for change in unit.changes:
            if change.action == "create" and self._stamps[change.path] is not None:
                raise _changed(change.path)
        for directory in {os.path.dirname(self._location(c.path)) for c in unit.changes}:
            if os.path.realpath(directory) != directory:
                message = f"{directory} leads through a symbolic link. Name the real directory."
                raise Refusal(finding("io-error", unit.path, 1, message))

    def _stage(self, _: Unit, change: Change) -> None:
        assert change.content is not None
        directory, name = os.path.split(self._location(change.path))
        if not os.path.isdir(directory):
            os.makedirs(directory)
        self._staged[change.path] = os.path.join(directory, temporary_name(name))
        disk.write_new(self._staged[change.path], change.content.read(), change.source)

    def _sync_text(self, _: Unit, change: Change) -> None:
        disk.sync(self._staged[change.path])

    def _rename(self, unit: Unit, change: Change) -> None:
        self._await_links(change.path, but=unit.sources)
        self._expect_unchanged(change.path)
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
        self._expect_unchanged(change.path)
        os.unlink(self._location(change.path))
        self._pending.remove(change.path)
        if posixpath.dirname(change.path) != posixpath.dirname(unit.path):
            disk.prune(self._root, posixpath.dirname(change.path), spared=self._links)

    def _await_links(self, path: str, but: Sequence[str] = ()) -> None:
        for link in self._links.get(path, ()):
            if link in self._pending and link not in but:
                raise _waiting(path, link)

    def _expect_unchanged(self, path: str) -> None:
        if disk.stamp(self._location(path)) != self._stamps[path]:
            raise _changed(path)

    def _involves_link(self, change: Change) -> bool:
        return change.path in self._links or change.source.link is not None

    def _location(self, path: str) -> str:
        return os.path.normpath(f"{self._root}/{path}")


def _changed(path: str) -> Refusal:
    message = "The file changed after the plan was made, so it is left as it is. Run again."
    return Refusal(finding("io-error", path, 1, message))


def _waiting(path: str, other: str) -> Refusal:
    message = f"The file is left as it is, because {other} must be converted first and was not."
    return Refusal(finding("io-error", path, 1, message))
