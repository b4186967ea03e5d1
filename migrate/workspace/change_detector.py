"""Making sure that what is about to be replaced or deleted is what the plan saw."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from migrate.findings import Finding, Refusal, finding
from migrate.workspace.changes import Source, Unit
from migrate.workspace.files import read_snapshot


class ChangeDetector:
    """Compares a file's content once. From then on its stamp, which is cheap, stands for that."""

    def __init__(self, root: Path, sources: Mapping[str, Source]) -> None:
        self._root = root
        self._sources = sources
        self._stamps: dict[str, tuple[int, ...] | None] = {}
        self._real_directories: set[str] = set()

    def start(self, unit: Unit) -> None:
        """Stamp the unit's files.

        Raises a Refusal unless they and their directories are as they were.
        """
        for path in dict.fromkeys((*unit.sources, *(change.path for change in unit.changes))):
            self._stamps[path] = self._stamp(path)
            if source := self._sources.get(path):
                now = read_snapshot(self._root, path)
                if isinstance(now, Finding) and self._stamps[path] is not None:
                    raise Refusal(now)
                if isinstance(now, Finding) or not source.matches(now):
                    raise _changed(path)
        for change in unit.changes:
            if change.action == "create" and self._stamps[change.path] is not None:
                raise _changed(change.path)
            self._expect_no_link(os.path.dirname(self.location(change.path)), unit)

    def expect_unchanged(self, path: str) -> None:
        if self._stamp(path) != self._stamps[path]:
            raise _changed(path)

    def location(self, path: str) -> str:
        return os.path.normpath(f"{self._root}/{path}")

    def _stamp(self, path: str) -> tuple[int, ...] | None:
        try:
            status = os.lstat(self.location(path))
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _expect_no_link(self, directory: str, unit: Unit) -> None:
        if directory in self._real_directories:
            return
        if os.path.islink(directory):
            message = f"{directory} is a symbolic link. Name the real directory."
            raise Refusal(finding("io-error", unit.path, 1, message))
        if (above := os.path.dirname(directory)) != directory:
            self._expect_no_link(above, unit)
        self._real_directories.add(directory)


def _changed(path: str) -> Refusal:
    message = "The file changed after the plan was made, so it is left as it is. Run again."
    return Refusal(finding("io-error", path, 1, message))
