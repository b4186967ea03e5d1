"""Turning conversions into a plan's units, and refusing those that would harm another file."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from migrate.conversion import Conversion
from migrate.findings import Finding, Refusal, finding
from migrate.workspace.changes import Change, Source, Unit
from migrate.workspace.files import Snapshot, read_snapshot
from migrate.workspace.spool import Spool

if TYPE_CHECKING:
    from migrate.workspace.moves import PackMoves


class Draft:
    """A plan in the making. New files must be below `bounds` and, `in_place`, replace nothing."""

    def __init__(self, root: Path, bounds: Sequence[Path], *, in_place: bool = True) -> None:
        self.root = root
        self.bounds = bounds
        self.units: list[Unit] = []
        self.sources: dict[str, Source] = {}
        # Whether some units rely on others, so that it must be all of them or none.
        self.indivisible = False
        self.moves: PackMoves | None = None  # they follow the units, which know nothing of them
        self._in_place = in_place
        self._spool = Spool()

    def changes(self) -> dict[str, Change]:
        return {change.path: change for unit in self.units for change in unit.changes}

    def unit(self, conversion: Conversion, snapshots: Mapping[str, Snapshot]) -> Unit:
        """The conversion with its text spooled, or refused if a write would land amiss."""
        self.remember(snapshots)
        about = conversion.kind, conversion.path, conversion.sources, conversion.devices
        try:
            writes = [self._write(path, conversion) for path in conversion.writes]
        except Refusal as refusal:
            return Unit(*about, refusal.findings, ())
        deletes = [Change(path, "delete", self.sources[path]) for path in conversion.deletes]
        return Unit(*about, conversion.findings, (*writes, *deletes), conversion.later)

    def remember(self, snapshots: Mapping[str, Snapshot]) -> None:
        """Record files as the plan's sources. The first reading of each is the one that counts."""
        for path, read in snapshots.items():
            if path not in self.sources:
                content = self._spool.keep(read.content)
                self.sources[path] = Source(read.digest, read.mode, read.owner, read.link, content)

    def snapshots(self, paths: Iterable[str]) -> dict[str, Snapshot]:
        """Those of the files that exist, as they are now."""
        reads = {path: read_snapshot(self.root, path) for path in paths}
        return {path: read for path, read in reads.items() if isinstance(read, Snapshot)}

    def _write(self, path: str, conversion: Conversion) -> Change:
        is_source = path in conversion.sources and path in self.sources
        if not is_source and not self._is_within_bounds(path):
            message = f"The result belongs in {path}, outside the given paths. Change the id."
            raise Refusal(finding("io-error", conversion.sources[0], 1, message))
        if not is_source and self._in_place and os.path.lexists(f"{self.root}/{path}"):
            raise Refusal(occupied(conversion, path))
        content = self._spool.keep(conversion.writes[path].encode())
        if is_source:
            return Change(path, "modify", self.sources[path], content)
        sources = [self.sources[name] for name in conversion.sources if name in self.sources]
        # A link's target may be a shared file, whose permissions say little about this test.
        model = min(sources, key=lambda source: source.link is not None)
        return Change(path, "create", model, content)

    def _is_within_bounds(self, path: str) -> bool:
        parts = path.split("/")
        if posixpath.isabs(path) or "\0" in path or {"", ".", "..", ".git"}.intersection(parts):
            return False
        location = os.path.join(self.root, *parts)
        return any(location.startswith(os.path.join(bound, "")) for bound in self.bounds)


def occupied(conversion: Conversion, path: str) -> Finding:
    message = f"The result belongs in {path}, which is taken by another file. Move that away."
    return finding("io-error", conversion.sources[0], 1, message)


def refused(unit: Unit, found: Finding) -> Unit:
    """The unit left untouched. Its warnings described a result that there will not be."""
    return replace(unit, findings=(found,), changes=())


def without_collisions(units: Iterable[Unit]) -> list[Unit]:
    """The units, with each refused that would create the same file as an earlier one."""
    creators: dict[str, Unit] = {}
    kept = []
    for unit in units:
        created = [change.path for change in unit.changes if change.action == "create"]
        if taken := next((path for path in created if path in creators), None):
            message = (
                f"The result belongs in {taken}, as does that of {creators[taken].sources[0]}. "
                "Rename one of them."
            )
            unit = refused(unit, finding("io-error", unit.sources[0], 1, message))
        else:
            creators.update(dict.fromkeys(created, unit))
        kept.append(unit)
    return kept
