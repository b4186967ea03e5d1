"""Read one file within the limits, and remember what it was."""

from __future__ import annotations

import errno
import os
import stat
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import MAX_BYTES
from migrate.findings import Finding, finding

_MAKE_WRITABLE = "Make the directory writable"
_FREE_SPACE = "Free some space"
_REMEDIES = {errno.ENOSPC: _FREE_SPACE, errno.EDQUOT: _FREE_SPACE, errno.EROFS: _MAKE_WRITABLE}


class Snapshot(NamedTuple):
    """A file as it was read. For a symbolic link, all but `link` describe its target."""

    content: bytes
    mode: int
    owner: tuple[int, int]
    link: str | None

    def with_content(self, content: bytes) -> Snapshot:
        """Return the same file, as it was when `content` was read from it."""
        return self._replace(content=content)


def read_snapshot(root: Path | str, path: str) -> Snapshot | Finding:
    """Return the file, or the finding that says why it cannot be read."""
    location = f"{root}/{path}"
    link = None
    try:
        status = os.lstat(location)
        if stat.S_ISLNK(status.st_mode):
            link = os.readlink(location)
            status = os.stat(location)
        if not stat.S_ISREG(status.st_mode):
            message = "This is not a regular file. Remove it, or leave it out with --exclude."
            return finding("io-error", path, 1, message)
        if status.st_size > MAX_BYTES:
            message = (
                f"The file is larger than the limit of {MAX_BYTES >> 20} MiB. "
                "Split it, or leave it out with --exclude."
            )
            return finding("too-large", path, 1, message)
        with open(location, "rb", buffering=0) as file:
            content = file.readall()
    except OSError as error:
        if link is None or isinstance(error, PermissionError):
            return report_io_failure("read the file", path, error)
        message = f"The link to {link} leads nowhere ({error.strerror}). Repair or remove it."
        return finding("io-error", path, 1, message)
    owner = status.st_uid, status.st_gid
    return Snapshot(content, status.st_mode & 0o777, owner, link)


def read_content(root: Path | str, path: str) -> bytes | Finding:
    """Return the file's bytes, or an `io-error` or `too-large` finding."""
    return get_content(read_snapshot(root, path))


def get_content(snapshot: Snapshot | Finding) -> bytes | Finding:
    """Return a snapshot's bytes. The finding about an unreadable file is passed on."""
    return snapshot if isinstance(snapshot, Finding) else snapshot.content


def report_io_failure(attempt: str, path: str, error: OSError) -> Finding:
    """Return the `io-error` finding for an OSError. `attempt` completes "Cannot ..."."""
    remedy = _REMEDIES.get(error.errno or 0, "Remove the cause")
    if isinstance(error, PermissionError):
        remedy = "Make it readable" if attempt.startswith("read") else _MAKE_WRITABLE
    message = f"Cannot {attempt}: {error.strerror or error}. {remedy}, then run the command again."
    return finding("io-error", path, 1, message)


def make_temporary_name(name: str) -> str:
    """Return where new text waits beside its file. A rerun picks the same name, and clears it."""
    import hashlib  # it loads OpenSSL, which a run that writes nothing can do without

    return f".trail-migrate-{hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}.tmp"


def is_temporary(name: str) -> bool:
    return name.startswith(".trail-migrate-") and name.endswith(".tmp")


def is_sidecar(name: str) -> bool:
    """Return whether the name is that of a file that another program keeps beside the real one.

    macOS keeps a file's attributes in `._NAME`, and Emacs locks it with the link `.#NAME`.
    """
    return name.startswith(("._", ".#"))
