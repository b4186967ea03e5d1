"""The old files and the new ones, side by side."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from migrate.conversion import Kind, kind_of
from migrate.findings import Finding, Refusal, Severity
from migrate.settings.load import Settings
from migrate.source import Document, read
from migrate.workspace.baseline import Baseline
from migrate.workspace.discover import Selection, by_kind, relative, walk

_REMEMBERED = 64  # documents: more than one unit has, and no burden for a tree of any size


class Trees:
    """Paths are POSIX, relative to the root. `before` and `after` raise Refusal."""

    def __init__(
        self,
        baseline: Baseline,
        selection: Selection,
        places: Sequence[Path],
        settings: Settings,
        renamed: Callable[[Document], Document] = lambda document: document,
    ) -> None:
        """`renamed` gives an old file the ids that it is expected to have now."""
        self.options_for = selection.options_for
        self.leftover_severity: Severity = "warning" if settings.keep_legacy else "error"
        self._baseline, self._selection, self._renamed = baseline, selection, renamed
        self._named = {relative(str(place), selection.root) for place in places}
        self._prefixes = tuple(posixpath.join(path, "") for path in self._named)
        self.old = by_kind(
            path
            for path in baseline.paths
            if kind_of(posixpath.basename(path)) in settings.kinds
            and not self.options_for.excluded(path)
        )
        self.new = selection.files
        self.before = lru_cache(_REMEMBERED)(self._before)
        self.after = lru_cache(_REMEMBERED)(self._after)

    def is_selected(self, path: str) -> bool:
        return path in self._named or path.startswith(self._prefixes)

    def existed(self, path: str) -> bool:
        return path in self._baseline.paths

    def exists(self, path: str) -> bool:
        return os.path.lexists(f"{self._selection.root}/{path}")

    def trails_in(self, directory: str) -> list[str]:
        """The trail files that are there now, ignored and excluded ones too: devices see them."""
        place = self._selection.root / directory
        names = os.listdir(place) if place.is_dir() else ()
        return [posixpath.join(directory, name) for name in by_kind(names)["trails"]]

    def is_unchanged(self, path: str) -> bool:
        """Line endings do not count: git may change them as it checks a file out."""
        if not self.existed(path) or not self.exists(path):
            return False
        old, new = self._baseline.read(path), self._selection.read(path)
        if isinstance(old, bytes) and isinstance(new, bytes):
            return old == new or old.splitlines() == new.splitlines()
        return isinstance(old, Finding) and isinstance(new, Finding)

    @cached_property
    def anywhere(self) -> dict[Kind, tuple[str, ...]]:
        """Today's files in the whole work tree, since one may have moved out of the PATHs."""
        return by_kind(walk(self._selection.root, self._selection.search))

    def _before(self, path: str) -> Document:
        try:
            document = _document(path, self._baseline.read(path))
        except Refusal as refusal:
            prefix = "Before the migration, this file could not be read, so nothing can be proven."
            found = (replace(f, message=f"{prefix} {f.message}") for f in refusal.findings)
            raise Refusal(*found) from None
        return self._renamed(document)

    def _after(self, path: str) -> Document:
        return _document(path, self._selection.read(path))


def _document(path: str, content: bytes | Finding) -> Document:
    if isinstance(content, Finding):
        raise Refusal(replace(content, path=path))
    return read(path, content)
