"""The files that a tree starts from: a directory on the disk, or texts in memory.

A git revision is a directory too, once `revision.check_out` has put it in a scratch one.
"""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from migrate.findings import Finding, finding
from migrate.workspace.changes import BytesInMemory, Original
from migrate.workspace.files import Snapshot, read_snapshot
from migrate.workspace.ignore import find_ignored
from migrate.workspace.paths import make_relative
from migrate.workspace.scan import list_links, walk

Links = Mapping[str, Sequence[str]]  # for a path, the links that lead to it or through it


class TreeBase(Protocol):
    """The files before any stage. Paths are POSIX, and relative to the root."""

    is_on_disk: ClassVar[bool]

    def read(self, path: str) -> Snapshot | Finding:
        """Return the file, or the finding that says why it cannot be read."""

    def describe(self, path: str, new_path: str) -> Original:
        """Return a file that moves to `new_path`, without reading it yet."""

    def exists(self, path: str) -> bool:
        """Return whether the name is taken, even by a link that leads nowhere."""

    def measure_size(self, path: str) -> int:
        """Return the file's size in bytes, or 0 if that is unknown."""

    def may_create(self, path: str) -> bool:
        """Return whether a new file there would lie within the PATHs."""

    def list_files(self, directories: Iterable[Path]) -> Iterable[str]:
        """Return the files below the directories that are not ignored."""

    def list_directory(self, directory: str) -> list[str]:
        """Return all names in a directory, ignored ones too. Raises OSError."""

    def find_ignored(self, paths: Iterable[str]) -> set[str]:
        """Return those of the paths that a commit would leave out. They need not exist."""

    def find_links(self, directories: Iterable[Path]) -> Links:
        """Return the symbolic links below the directories, by what they point at."""


class DiskBase:
    """A directory on the disk. It can be sent to a worker."""

    is_on_disk: ClassVar[bool] = True

    def __init__(self, root: Path, starts: frozenset[Path]) -> None:
        self.root = root
        self.starts = starts  # the PATHs; for a file, its directory

    def read(self, path: str) -> Snapshot | Finding:
        return read_snapshot(self.root, path)

    def describe(self, path: str, new_path: str) -> Original:
        place = self.root / path
        status = os.lstat(place)
        link = os.readlink(place) if os.path.islink(place) else None
        content = _MovingBytes(place, self.root / new_path)
        return Original(status.st_mode & 0o777, (status.st_uid, status.st_gid), link, content)

    def exists(self, path: str) -> bool:
        return os.path.lexists(f"{self.root}/{path}")

    def measure_size(self, path: str) -> int:
        try:
            return os.stat(f"{self.root}/{path}").st_size
        except OSError:
            return 0

    def may_create(self, path: str) -> bool:
        # A result's name may come from an id in the file, such as `../../.git/config`.
        parts = path.split("/")
        has_forbidden_part = not {"", ".", "..", ".git"}.isdisjoint(parts)
        if has_forbidden_part or posixpath.isabs(path) or "\0" in path:
            return False
        location = os.path.join(self.root, *parts)
        return any(location.startswith(os.path.join(start, "")) for start in self.starts)

    def list_files(self, directories: Iterable[Path]) -> Iterable[str]:
        return walk(self.root, directories)

    def list_directory(self, directory: str) -> list[str]:
        return os.listdir(self.root / directory)

    def find_ignored(self, paths: Iterable[str]) -> set[str]:
        return find_ignored(self.root, paths, self.starts)

    def find_links(self, directories: Iterable[Path]) -> Links:
        links = defaultdict(list)
        inside = os.path.join(self.root, "")
        for link in list_links(self.root, directories):
            for hop in _follow_link(str(self.root / link)):
                if hop.startswith(inside):
                    links[make_relative(hop, self.root)].append(link)
        return dict(links)


class _MovingBytes(NamedTuple):
    """The bytes of a file, which can be read before and after its move."""

    old: Path
    new: Path

    def read(self) -> bytes:
        has_moved = not os.path.exists(self.old) and os.path.exists(self.new)
        if has_moved:
            return self.new.read_bytes()
        return self.old.read_bytes()


def _follow_link(location: str) -> Iterator[str]:
    """Yield each place that a chain of links passes through or ends at."""
    seen = {location}
    while True:
        try:
            target = os.path.join(os.path.dirname(location), os.readlink(location))
        except OSError:
            return
        directory, name = os.path.split(target)
        location = os.path.join(os.path.realpath(directory), name)
        if location in seen:
            return
        seen.add(location)
        yield location


class MemoryBase:
    """Files in memory. They have no links, no permissions and no git."""

    is_on_disk: ClassVar[bool] = False

    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self.contents = contents

    def read(self, path: str) -> Snapshot | Finding:
        if path not in self.contents:
            return finding("io-error", path, 1, "There is no such file.")
        return Snapshot(self.contents[path], mode=0, owner=(0, 0), link=None)

    def describe(self, path: str, new_path: str) -> Original:
        content = BytesInMemory(self.contents[path])
        return Original(mode=0, owner=(0, 0), link=None, content=content)

    def exists(self, path: str) -> bool:
        return path in self.contents

    def measure_size(self, path: str) -> int:
        return len(self.contents.get(path, b""))

    def may_create(self, path: str) -> bool:
        return True

    def list_files(self, directories: Iterable[Path]) -> Iterable[str]:
        return self.contents.keys()

    def list_directory(self, directory: str) -> list[str]:
        prefix = posixpath.join(directory, "")
        names = set()
        for path in self.contents:
            if path.startswith(prefix):
                names.add(path.removeprefix(prefix).partition("/")[0])
        return sorted(names)

    def find_ignored(self, paths: Iterable[str]) -> set[str]:
        return set()

    def find_links(self, directories: Iterable[Path]) -> Links:
        return {}
