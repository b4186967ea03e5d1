"""The parts of a plan: its units, the files that they rely on, and what became of each file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Protocol

from migrate.findings import Finding
from migrate.workspace.files import Snapshot


class StoredBytes(Protocol):
    """Bytes that need not be in memory."""

    def read(self) -> bytes: ...


class Source(NamedTuple):
    """A file as it was when the plan was made. `link` is set for a symbolic link."""

    digest: bytes
    mode: int
    owner: tuple[int, int]
    link: str | None
    content: StoredBytes

    def matches(self, now: Snapshot) -> bool:
        return (self.digest, self.mode, self.link) == (now.digest, now.mode, now.link)


@dataclass(frozen=True, slots=True)
class Change:
    """What happens to one file. `path` is POSIX, and relative to the plan's root."""

    path: str
    action: Literal["create", "modify", "delete"]
    # The file that is replaced or deleted, or the one whose permissions a new file takes.
    source: Source = field(repr=False, compare=False)
    content: StoredBytes | None = field(default=None, repr=False, compare=False)
    # A file that moves is created in one place and deleted in the other. Each names the other.
    moved_from: str | None = field(default=None, repr=False, compare=False)
    moved_to: str | None = field(default=None, repr=False, compare=False)
    is_link: bool = field(default=False, repr=False, compare=False)  # its content is its target

    @property
    def data(self) -> bytes | None:
        """The file's new content, or None if it is deleted."""
        return None if self.content is None else self.content.read()

    @property
    def text(self) -> str | None:
        """The same as text. Bytes of a moved file that are not UTF-8 are surrogate escapes."""
        return None if (data := self.data) is None else data.decode(errors="surrogateescape")


@dataclass(frozen=True, slots=True, eq=False)
class Unit:
    """A bundle or file whose changes stand or fall together: writes first, then deletes."""

    kind: str
    path: str
    sources: tuple[str, ...]
    devices: Mapping[str, str]
    findings: tuple[Finding, ...]
    changes: tuple[Change, ...]
    later: int = 0  # how many more `will-not-run` findings the newest release would give

    @property
    def refused(self) -> bool:
        return any(found.severity == "error" for found in self.findings)

    def patch(self) -> bytes:
        from migrate.workspace.patch import patch

        return b"".join(map(patch, self.changes))


@dataclass(frozen=True)
class Applied:
    """The changes that were made, and an `io-error` finding for what prevented the others."""

    changes: tuple[Change, ...]
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        return not self.findings


def with_result_in(found: Finding, moved: Callable[[str], str]) -> Finding:
    """The finding, with its result where that file is going."""
    if found.result is None:
        return found
    return replace(found, result=found.result._replace(path=moved(found.result.path)))
