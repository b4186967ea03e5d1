"""Write a tree's edits so that no failure, at any point, loses anything.

Every new text is written beside its place and synced, then renamed into place. Only when the
renames are on the disk too is anything deleted.
"""

from __future__ import annotations

import errno
import os
import posixpath
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from migrate.conversion import KINDS
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import GENERIC_NAMES, Lineage, stem_of
from migrate.workspace import disk
from migrate.workspace.base import Links
from migrate.workspace.changes import Applied, Change, Unit
from migrate.workspace.files import make_temporary_name, report_io_failure
from migrate.workspace.tree import Tree

# These would fail every other unit too, each with a message of its own.
_FATAL_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class _Task(NamedTuple):
    """A change to make, and the unit that stops if it fails."""

    unit: Unit
    change: Change


class TreeWriter:
    """Writes a tree's units once. One that fails stops there; in an indivisible tree, all do."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._units = [unit for unit in tree.units if unit.changes]
        self._links = tree.links if self._units else {}
        self._detector = _ChangeDetector(tree)
        self._staged: dict[str, str] = {}  # for a path, the temporary file with its new text
        self._pending = set(tree.changes)
        self._failures: dict[Unit, Finding] = {}
        self.is_stopped = False  # a failure has held back every unit

    def write(self) -> Applied:
        """Make the changes, phase by phase. Return those that were made, and the failures."""
        tasks = _list_tasks(self._units)
        writes = [task for task in tasks if task.change.action != "delete"]
        try:
            disk.discard(map(self._locate, self._tree.selection.temporaries))
            for unit in self._units:
                self._attempt(self._check_sources, _Task(unit, unit.changes[0]))
            for task in tasks:
                self._attempt(self._check_directory, task)
            for task in writes:
                self._attempt(self._stage, task)
            disk.for_each(lambda task: self._attempt(self._sync_text, task), writes)
            self._flush(writes)
            self._rename_unlinked()
            self._finish_units()
        finally:
            disk.discard(self._staged.values())
        made = [task.change for task in tasks if task.change.path not in self._pending]
        made.sort(key=lambda change: change.path)
        return Applied(tuple(made), tuple(sorted(self._failures.values())))

    # The phases

    def _rename_unlinked(self) -> None:
        """Rename into place each new text that no link leads to, and sync the new names."""

        def rename_writes(unit: Unit) -> None:
            for task in self._list_unlinked_writes(unit):
                self._attempt(self._rename, task)

        if self._tree.indivisible:
            # In order, so that a script is not rewritten before the file that it will name.
            for unit in self._units:
                rename_writes(unit)
        else:
            disk.for_each(rename_writes, self._units)
        unsynced = []
        for unit in self._units:
            # A unit that only deletes may rely on a rename that a killed run never synced.
            if not unit.writes:
                unsynced.append(_Task(unit, unit.changes[0]))
        for unit in self._units:
            unsynced += self._list_unlinked_writes(unit)
        disk.for_each(lambda task: self._attempt(self._sync_name, task), unsynced)
        self._flush(unsynced)

    def _list_unlinked_writes(self, unit: Unit) -> list[_Task]:
        return [_Task(unit, change) for change in unit.writes if change.path not in self._links]

    def _finish_units(self) -> None:
        """Finish the units that involve a link, in a safe order. Then make the other deletes."""
        linked = []
        deleting = []
        for unit in self._units:
            if any(map(self._involves_link, unit.changes)):
                linked.append(unit)
            elif unit.deletes:
                deleting.append(unit)
        self._finish(_order_around_links(_list_tasks(linked), self._links))
        # Trails name edges, and edges name waypoints: a merged twin goes after what names it.
        for kind in (*KINDS, "scripts"):
            units = [unit for unit in deleting if unit.kind == kind]
            disk.for_each(lambda unit: self._finish(_list_tasks([unit])), units)

    def _involves_link(self, change: Change) -> bool:
        return change.path in self._links or change.source.link is not None

    def _finish(self, tasks: Iterable[_Task]) -> None:
        """Make the changes that are left, in order. Each write is on the disk before the next."""
        for task in tasks:
            if task.change.action == "delete":
                self._attempt(self._delete, task)
            elif task.change.path in self._pending:
                self._attempt(self._rename, task)
                self._attempt(self._sync_name, task)
                self._flush([task])

    def _flush(self, tasks: Iterable[_Task]) -> None:
        """Have the drives confirm what was synced. If they do not, no unit may go on."""
        tasks = [task for task in tasks if task.unit not in self._failures]
        if not tasks or self.is_stopped:
            return
        try:
            disk.flush_drives(self._locate_directory(task.change.path) for task in tasks)
        except OSError as error:
            first = tasks[0]
            self._fail(first.unit, report_io_failure("write the file", first.change.path, error))
            self.is_stopped = True

    def _attempt(self, operation: Callable[[Unit, Change], None], task: _Task) -> None:
        """Run an operation unless its unit has failed, and record a failure."""
        unit, change = task
        if self.is_stopped or unit in self._failures:
            return
        try:
            operation(unit, change)
        except Refusal as refusal:
            self._fail(unit, refusal.findings[0])
        except OSError as error:
            verb = "delete" if change.action == "delete" else "write"
            self._fail(unit, report_io_failure(f"{verb} the file", change.path, error))
            if error.errno in _FATAL_ERRORS:
                self.is_stopped = True

    def _fail(self, unit: Unit, failure: Finding) -> None:
        if not self.is_stopped:
            self._failures[unit] = failure
        if self._tree.indivisible:
            self.is_stopped = True

    # The operations

    def _check_sources(self, unit: Unit, change: Change) -> None:
        self._detector.start(unit)

    def _check_directory(self, unit: Unit, change: Change) -> None:
        # A merged file must not be written beside a copy that then cannot be deleted.
        disk.expect_writable(self._locate_directory(change.path))

    def _stage(self, unit: Unit, change: Change) -> None:
        """Write the new text to a temporary file beside its place."""
        assert change.content is not None
        directory, name = os.path.split(self._locate(change.path))
        if not os.path.isdir(directory):
            os.makedirs(directory)
        staged = os.path.join(directory, make_temporary_name(name))
        self._staged[change.path] = staged
        if change.is_link:
            disk.link_new(staged, os.fsdecode(change.content.read()))
        else:
            disk.write_new(staged, change.content.read(), change.source)

    def _sync_text(self, unit: Unit, change: Change) -> None:
        if not change.is_link:
            disk.sync(self._staged[change.path])

    def _rename(self, unit: Unit, change: Change) -> None:
        self._expect_links_done(change.path, except_for=unit.sources)
        self._detector.expect_unchanged(change.path)
        os.replace(self._staged[change.path], self._locate(change.path))
        del self._staged[change.path]
        self._pending.remove(change.path)

    def _sync_name(self, unit: Unit, change: Change) -> None:
        path = unit.path if change.action == "delete" else change.path
        disk.sync(self._locate_directory(path))

    def _delete(self, unit: Unit, change: Change) -> None:
        """Delete a file, provided that all that takes its place is written."""
        for write in unit.writes:
            if write.path in self._pending:
                raise _refuse_as_waiting(change.path, write.path)
        self._expect_links_done(change.path)
        self._detector.expect_unchanged(change.path)
        os.unlink(self._locate(change.path))
        self._pending.remove(change.path)
        directory = posixpath.dirname(change.path)
        holds_result = change.path != unit.path and directory == posixpath.dirname(unit.path)
        if not holds_result:
            disk.prune(self._tree.root, directory, spared=self._links)

    def _expect_links_done(self, path: str, except_for: Sequence[str] = ()) -> None:
        """Raise Refusal if a link that leads to the path has yet to be converted."""
        for link in self._links.get(path, ()):
            if link in self._pending and link not in except_for:
                raise _refuse_as_waiting(path, link)

    def _locate(self, path: str) -> str:
        return _locate(self._tree, path)

    def _locate_directory(self, path: str) -> str:
        return os.path.dirname(self._locate(path))


def _locate(tree: Tree, path: str) -> str:
    # Under `--out`, a path may start with `..`.
    return os.path.normpath(f"{tree.root}/{path}")


def _list_tasks(units: Iterable[Unit]) -> list[_Task]:
    tasks = []
    for unit in units:
        for change in unit.changes:
            tasks.append(_Task(unit, change))
    return tasks


def _refuse_as_waiting(path: str, other: str) -> Refusal:
    message = f"The file is left as it is, because {other} must be converted first and was not."
    return Refusal(finding("io-error", path, 1, message))


def _order_around_links(tasks: Sequence[_Task], links: Links) -> list[_Task]:
    """Return the writes before the deletes and links before files, each after its prerequisites."""
    by_path = {task.change.path: task for task in tasks}
    ordered = []
    visited = set()

    def visit(path: str) -> None:
        if path not in by_path or path in visited:
            return
        visited.add(path)
        for earlier in _find_prerequisites(by_path[path], links):
            visit(earlier)
        ordered.append(by_path[path])

    def rank(task: _Task) -> tuple[bool, bool]:
        return task.change.action == "delete", task.change.source.link is None

    for task in sorted(tasks, key=rank):
        visit(task.change.path)
    return ordered


def _find_prerequisites(task: _Task, links: Links) -> list[str]:
    """Return the paths whose changes must be made before this one."""
    unit, change = task
    pointing = links.get(change.path, ())
    if change.action != "delete":
        # A rerun must still read the old text through another unit's link.
        return [link for link in pointing if link not in unit.sources]
    prerequisites = [write.path for write in unit.writes]
    prerequisites += pointing
    # Deleting ios-ipad.trail.yaml sends the iPad to ios.trail.yaml, unless that went first.
    stem = stem_of(posixpath.basename(change.path))
    family_names = Lineage.file_names(stem)[1 : -len(GENERIC_NAMES)]  # after its own name
    broader = []
    for other in unit.changes:
        if posixpath.basename(other.path) in family_names:
            broader.append(other.path)
    # A link has to go before its target, even if that is the broader file.
    leads_to_broader = any(change.path in links.get(path, ()) for path in broader)
    if not leads_to_broader:
        prerequisites += broader
    return prerequisites


class _Stamp(NamedTuple):
    inode: int
    size: int
    modified: int


class _ChangeDetector:
    """Makes sure that what is about to be replaced or deleted is what the plan saw.

    It compares a file's content once. From then on the file's stamp, which is cheap, stands for it.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._stamps: dict[str, _Stamp | None] = {}
        self._real_directories: set[str] = set()

    def start(self, unit: Unit) -> None:
        """Stamp a unit's files. Raises Refusal unless they and their directories are unchanged."""
        changed = [change.path for change in unit.changes]
        for path in dict.fromkeys((*unit.sources, *changed)):
            self._stamps[path] = self._read_stamp(path)
            if path in self._tree.originals:
                self._expect_same_content(path)
        for change in unit.changes:
            if change.action == "create" and self._stamps[change.path] is not None:
                raise _refuse_as_changed(change.path)
            self._expect_no_link(os.path.dirname(_locate(self._tree, change.path)), unit)

    def expect_unchanged(self, path: str) -> None:
        if self._read_stamp(path) != self._stamps[path]:
            raise _refuse_as_changed(path)

    def _expect_same_content(self, path: str) -> None:
        now = self._tree.base.read(path)
        if isinstance(now, Finding) and self._stamps[path] is not None:
            raise Refusal(now)  # it is there, but can no longer be read
        if isinstance(now, Finding) or not self._tree.originals[path].matches(now):
            raise _refuse_as_changed(path)

    def _read_stamp(self, path: str) -> _Stamp | None:
        try:
            status = os.lstat(_locate(self._tree, path))
        except FileNotFoundError:
            return None
        return _Stamp(status.st_ino, status.st_size, status.st_mtime_ns)

    def _expect_no_link(self, directory: str, unit: Unit) -> None:
        """Raise Refusal if a write there would go through a link, and so land elsewhere."""
        if directory in self._real_directories:
            return
        if os.path.islink(directory):
            message = f"{directory} is a symbolic link. Name the real directory."
            raise Refusal(finding("io-error", unit.path, 1, message))
        parent = os.path.dirname(directory)
        if parent != directory:
            self._expect_no_link(parent, unit)
        self._real_directories.add(directory)


def _refuse_as_changed(path: str) -> Refusal:
    message = "The file changed after the plan was made, so it is left as it is. Run again."
    return Refusal(finding("io-error", path, 1, message))
