"""Read the old files and the new ones. This is all that a worker needs to judge a unit."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from migrate.conversion import Options, OptionsFor
from migrate.findings import Finding, Refusal, Severity
from migrate.proof.twins import Renames
from migrate.source import Document, read
from migrate.workspace.files import read_content


@dataclass(frozen=True)
class Files:
    """Reads both trees.

    Paths are POSIX, relative to the root. `before` and `after` raise Refusal.

    An old file of a pack that moved goes by its path in the trailmap; `origins` has the old one.
    """

    root: Path
    read_old: Callable[[str], bytes | Finding]
    options_at: OptionsFor
    origins: Mapping[str, str]
    leftover_severity: Severity  # of an old file that is left beside the new one
    renames: Renames = field(default_factory=lambda: Renames({}, {}, {}))  # of merged twins

    def origin(self, path: str) -> str:
        return self.origins.get(path, path)

    def options_for(self, path: str) -> Options:
        """The options of a file. A glob may name a moved one by either path."""
        options = self.options_at(path)
        if path not in self.origins:
            return options
        old = self.options_at(self.origins[path])
        accept, named = old.accept | options.accept, old.named or options.named
        platform = old.platform or options.platform
        return replace(options, platform=platform, accept=accept, named=named)

    def exists(self, path: str) -> bool:
        return os.path.lexists(f"{self.root}/{path}")

    def read_new(self, path: str) -> bytes | Finding:
        return read_content(self.root, path)

    def before(self, path: str) -> Document:
        origin = self.origin(path)
        try:
            return _document(origin, self.read_old(origin))
        except Refusal as refusal:
            prefix = "Before the migration, this file could not be read, so nothing can be proven."
            found = (replace(f, message=f"{prefix} {f.message}") for f in refusal.findings)
            raise Refusal(*found) from None

    def after(self, path: str) -> Document:
        return _document(path, self.read_new(path))


def _document(path: str, content: bytes | Finding) -> Document:
    if isinstance(content, Finding):
        raise Refusal(replace(content, path=path))
    return read(path, content)
