"""Packs that move, and how their plan reads from outside.

A pack's files are converted where they are, and its directory is renamed last. So what git
ignores goes along, nothing is copied, and an interrupted run leaves a whole pack.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from migrate.findings import Finding, Location
from migrate.model.pack import Pack, renamed
from migrate.workspace.changes import Change, Source, Unit, with_result_in


class Move(NamedTuple):
    """A pack to move, with those of its `files` that git sees.

    If the directory is a symbolic link, it is the only one.
    """

    pack: Pack
    files: tuple[str, ...]

    @property
    def is_link(self) -> bool:
        return self.files == (self.pack.directory,)


class Stored(NamedTuple):
    """Bytes that are read only on demand, from the first of these places that exists."""

    locations: tuple[Path, ...]

    def read(self) -> bytes:
        return next(filter(os.path.exists, self.locations), self.locations[0]).read_bytes()


class Given(NamedTuple):
    content: bytes

    def read(self) -> bytes:
        return self.content


@dataclass(frozen=True)
class PackMoves:
    """The packs that a plan moves.

    `targets` has the new text of each symbolic link that the moves would otherwise break.
    """

    root: Path
    moves: Sequence[Move]
    targets: Mapping[str, str]

    @cached_property
    def renames(self) -> dict[str, str]:
        return {old: new for move in self.moves for old, new in move.pack.renames.items()}

    def place_of(self, path: str) -> str:
        return renamed(path, self.renames)

    def successors(self, units: Iterable[Unit]) -> dict[str, str]:
        """Where each file that moves, or is merged into one that does, ends up."""
        became = {path: path for move in self.moves for path in move.files}
        became |= {c.path: u.path for u in units for c in u.changes if c.action == "delete"}
        return {old: new for old, path in became.items() if (new := self.place_of(path)) != path}

    def shown(self, units: Sequence[Unit]) -> list[Unit]:
        """The units with their results in the new places, and one for the rest of each pack."""
        planned = {change.path: change for unit in units for change in unit.changes}
        manifests = {move.pack.manifest for move in self.moves}
        shown = [
            replace(
                unit,
                path=self.place_of(unit.path) if unit.changes else unit.path,
                findings=tuple(self._followed(found, planned) for found in unit.findings),
                changes=self._relocated(c for c in unit.changes if c.path not in manifests),
            )
            for unit in units
        ]
        outside = {link for link in self.targets if self.place_of(link) == link}
        for pack, files in self.moves:
            touched = (p for p in files if self.place_of(p) != p)
            rest = (path for path in (*touched, *sorted(outside)) if path not in planned)
            changes = [planned[pack.manifest]] if pack.manifest in planned else []
            moved = self._relocated([*changes, *map(self._kept, rest)])
            shown.append(Unit("trailmaps", pack.new_manifest, (pack.manifest,), {}, (), moved))
            outside.clear()
        return shown

    def involves(self, change: Change) -> bool:
        """Whether a change, as it is shown, is at either end of a move."""
        return f"{change.path}/".startswith(self._ends)

    @cached_property
    def _ends(self) -> tuple[str, ...]:
        packs = [move.pack for move in self.moves]
        return tuple(f"{end}/" for pack in packs for end in (pack.directory, pack.destination))

    def _followed(self, found: Finding, planned: Mapping[str, Change]) -> Finding:
        """The finding, with the place that its line has afterwards."""
        is_kept = found.path not in planned and self.place_of(found.path) != found.path
        if is_kept and found.result is None:
            found = replace(found, result=Location(found.path, found.line))
        return with_result_in(found, self.place_of)

    def _kept(self, path: str) -> Change:
        """A change that leaves the file as it is, or gives a link its new target."""
        location = self.root / path
        status = os.lstat(location)
        link = os.readlink(location) if os.path.islink(location) else None
        stored = Stored((location, self.root / self.place_of(path)))
        source = Source(b"", status.st_mode & 0o777, (status.st_uid, status.st_gid), link, stored)
        if link is None:
            return Change(path, "modify", source, stored)
        target = self.targets.get(path, link)
        return Change(path, "modify", source, Given(os.fsencode(target)), is_link=True)

    def _relocated(self, changes: Iterable[Change]) -> tuple[Change, ...]:
        parts = (part for change in changes for part in self._parts(change))
        return tuple(sorted(parts, key=lambda change: change.action == "delete"))

    def _parts(self, change: Change) -> Iterator[Change]:
        old, new = change.path, self.place_of(change.path)
        if old == new or change.action == "delete":
            yield change
        elif change.action == "create":
            yield replace(change, path=new)
        else:
            yield replace(change, path=new, action="create", moved_from=old)
            yield Change(old, "delete", change.source, moved_to=new)
