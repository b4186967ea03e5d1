"""The parts of a plan: units, their changes, and the spool that holds their bytes."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal, NamedTuple, Protocol

from migrate.findings import Finding
from migrate.model.pack import Pack
from migrate.workspace.files import Snapshot

if TYPE_CHECKING:
    from migrate.analysis.outline import Outline

SPOOL_MEMORY = 16 * 2**20  # bytes; a larger plan goes to a nameless temporary file


class StoredBytes(Protocol):
    """Bytes that need not be in memory."""

    def read(self) -> bytes: ...


class BytesInMemory(NamedTuple):
    content: bytes

    def read(self) -> bytes:
        return self.content


class Spool:
    """Holds the old and new bytes of a plan's files, so that a large plan needs little memory."""

    def __init__(self) -> None:
        self._size = 0
        self._lock = threading.Lock()

    @cached_property
    def _file(self) -> IO[bytes]:
        from tempfile import SpooledTemporaryFile  # a plan with no change stores nothing

        file = SpooledTemporaryFile(SPOOL_MEMORY)  # noqa: SIM115 (it lives as long as the plan)
        weakref.finalize(self, _close_quietly, file)
        return file

    def store(self, content: bytes) -> StoredBytes:
        with self._lock:
            start = self._size
            self._size += len(content)
            try:
                self._file.seek(start)
                self._file.write(content)
                self._file.flush()
            except OSError as error:
                message = (
                    f"Cannot keep the plan in a temporary file: {error.strerror}. "
                    "Nothing was changed. Free some space, or set TMPDIR."
                )
                raise OSError(error.errno, message) from None
        return _SpooledBytes(self, start, len(content))

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)


class _SpooledBytes(NamedTuple):
    spool: Spool
    start: int
    size: int

    def read(self) -> bytes:
        return self.spool.read(self.start, self.size)


def _close_quietly(file: IO[bytes]) -> None:
    # On a full disk, closing would raise the error that `store` has reported already.
    with suppress(OSError):
        file.close()


class Original(NamedTuple):
    """A file of the base, as it was when a stage read it."""

    mode: int
    owner: tuple[int, int]
    link: str | None  # the target, if it is a symbolic link
    content: StoredBytes

    def matches(self, now: Snapshot) -> bool:
        return (self.content.read(), self.mode, self.link) == (now.content, now.mode, now.link)


@dataclass(frozen=True, slots=True)
class Change:
    """What happens to one file. `path` is POSIX, and relative to the plan's root."""

    path: str
    action: Literal["create", "modify", "delete"]
    # The file that is replaced or deleted, or the one whose permissions a new file takes.
    source: Original = field(repr=False, compare=False)
    content: StoredBytes | None = field(default=None, repr=False, compare=False)
    # A file that moves is created in one place and deleted in the other. Each names the other.
    moved_from: str | None = field(default=None, repr=False, compare=False)
    moved_to: str | None = field(default=None, repr=False, compare=False)
    is_link: bool = field(default=False, repr=False, compare=False)  # its content is its target

    @property
    def data(self) -> bytes | None:
        """The file's new content, or None if it is deleted."""
        if self.content is None:
            return None
        return self.content.read()

    @property
    def text(self) -> str | None:
        """The same as text. Bytes of a moved file that are not UTF-8 are surrogate escapes."""
        if self.content is None:
            return None
        return self.content.read().decode(errors="surrogateescape")


@dataclass(frozen=True, slots=True, eq=False)
class Unit:
    """A bundle or file whose changes stand or fall together. Its writes come before its deletes."""

    kind: str
    path: str  # the file that stands for the unit afterwards
    sources: tuple[str, ...]
    devices: Mapping[str, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    changes: tuple[Change, ...] = ()
    later: int = 0  # how many more `will-not-run` findings the newest release would give
    outline: Outline | None = field(default=None, repr=False)  # until a later stage edits it

    @property
    def refused(self) -> bool:
        return any(found.severity == "error" for found in self.findings)

    @property
    def writes(self) -> tuple[Change, ...]:
        return tuple([change for change in self.changes if change.action != "delete"])

    @property
    def deletes(self) -> tuple[Change, ...]:
        return tuple([change for change in self.changes if change.action == "delete"])

    def patch(self, directory: str = ".") -> bytes:
        """Return the patch. `directory` leads from where it is applied to the plan's root."""
        from migrate.workspace.patch import format_change

        return b"".join(format_change(change, directory) for change in self.changes)


class PackMove(NamedTuple):
    """A pack's directory that is renamed, with those of its files that git sees.

    The files are converted where they are, and the directory is renamed last. So what git ignores
    goes along, nothing is copied, and an interrupted run leaves a whole pack.
    """

    pack: Pack
    files: tuple[str, ...]

    @property
    def is_link(self) -> bool:
        """Whether the directory is a symbolic link, which is then its only file."""
        return self.files == (self.pack.directory,)


@dataclass(frozen=True)
class Applied:
    """The changes that were made, and an error for what prevented the others."""

    changes: tuple[Change, ...]
    findings: tuple[Finding, ...]
    backup: Path | None = None  # the zip file with the originals that git could not restore

    @property
    def ok(self) -> bool:
        return not self.findings


def move_result(found: Finding, new_path_of: Callable[[str], str]) -> Finding:
    """Return the finding with its result in the place that this file goes to."""
    if found.result is None:
        return found
    return replace(found, result=found.result._replace(path=new_path_of(found.result.path)))
