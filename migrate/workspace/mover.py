"""Carrying out the moves of packs, so that a rerun can go on from any point."""

from __future__ import annotations

import errno
import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from migrate.findings import Finding
from migrate.model.pack import PACKS, Pack
from migrate.workspace import disk
from migrate.workspace.files import io_failure, temporary_name
from migrate.workspace.moves import Move, PackMoves
from migrate.workspace.scan import relative


def steps(root: Path, pack: Pack) -> list[tuple[str, str]]:
    """The renames that move a pack. The last is its manifest's, by which a rerun finds it.

    Where the new directory exists, the entries go one by one. A step's new name may be taken.
    """
    if os.path.lexists(root / pack.destination):
        entries = _merged(root, pack.directory, pack.destination)
        return [*(s for s in entries if s[0] != pack.manifest), (pack.manifest, pack.new_manifest)]
    arrived = posixpath.join(pack.destination, posixpath.basename(pack.manifest))
    both = [(pack.directory, pack.destination), (arrived, pack.new_manifest)]
    return [(old, new) for old, new in both if old != new]


def _merged(root: Path, old: str, new: str) -> Iterator[tuple[str, str]]:
    if old == new:
        return
    if all(os.path.isdir(root / path) and not os.path.islink(root / path) for path in (old, new)):
        for name in sorted(os.listdir(root / old)):
            yield from _merged(root, f"{old}/{name}", f"{new}/{name}")
    else:
        yield old, new


class Mover:
    """Moves the packs on disk.

    It stops at the first failure, since links may lead from one pack into another.
    """

    def __init__(self, moves: PackMoves) -> None:
        self._moves, self._root = moves, moves.root
        self.moved: list[Move] = []
        self.retargeted: set[str] = set()
        self.failure: Finding | None = None

    def run(self) -> None:
        """Make the moves.

        Links go first: once their target has moved, nothing says where they should lead.
        """
        moves = self._moves.moves
        linked = [move for move in moves if move.is_link]
        inner = sorted(self._moves.targets.keys() - {move.pack.directory for move in linked})
        self._each(self._link_anew, linked)
        for link in inner:
            self._attempt(link, self._retarget, link)
        self._each(self._unlink, linked)
        self._each(self._rename, [move for move in moves if not move.is_link])

    def _each(self, operation: Callable[[Move], None], moves: Sequence[Move]) -> None:
        for move in moves:
            self._attempt(move.pack.manifest, operation, move)

    def _attempt(self, path: str, operation: Callable[..., None], subject: object) -> None:
        if self.failure is None:
            try:
                operation(subject)
            except OSError as error:
                self.failure = io_failure("move the file", path, error)

    def _link_anew(self, move: Move) -> None:
        old, new = move.pack.directory, self._root / move.pack.destination
        if not os.path.islink(new):
            os.makedirs(new.parent, exist_ok=True)
            target = self._moves.targets.get(old) or os.readlink(self._root / old)
            os.symlink(target, new, target_is_directory=True)
        self._settle(new.parent)

    def _retarget(self, link: str) -> None:
        place = self._root / link
        staged = str(place.with_name(temporary_name(place.name)))
        try:
            disk.link_new(staged, self._moves.targets[link], to_directory=place.is_dir())
            os.replace(staged, place)
        finally:
            disk.discard([staged])
        self.retargeted.add(link)
        self._settle(place.parent)

    def _unlink(self, move: Move) -> None:
        os.unlink(self._root / move.pack.directory)
        self._finish(move)

    def _rename(self, move: Move) -> None:
        *earlier, last = steps(self._root, move.pack)
        os.makedirs((self._root / move.pack.destination).parent, exist_ok=True)
        for old, new in earlier:
            self._replace(old, new)
        self._settle(*{(self._root / new).parent for _, new in earlier})
        self._replace(*last)
        self._finish(move)
        self._settle((self._root / last[1]).parent)

    def _replace(self, old: str, new: str) -> None:
        if os.path.lexists(self._root / new):
            raise FileExistsError(errno.EEXIST, f"{new} has appeared since the plan was made")
        os.replace(self._root / old, self._root / new)

    def _finish(self, move: Move) -> None:
        self.moved.append(move)
        packs = posixpath.join(move.pack.home, PACKS)
        emptied = self._root / packs / posixpath.basename(move.pack.directory)
        if move.pack.directory != move.pack.destination:
            for directory, _, _ in os.walk(emptied, topdown=False):
                disk.prune(self._root, relative(directory, self._root), spared=())
        disk.prune(self._root, packs, spared=())

    def _settle(self, *directories: Path) -> None:
        for directory in directories:
            disk.sync(str(directory))
        disk.flush_drives(map(str, directories))
