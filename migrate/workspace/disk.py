"""The few file operations that applying a plan is made of."""

from __future__ import annotations

import errno
import os
import posixpath
import sys
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from migrate.workspace.changes import Original
from migrate.workspace.workers import drain

Item = TypeVar("Item")

THREADS = 16  # they wait for the disk, which commits concurrent requests together
_CANNOT_FLUSH = (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY)  # as a network drive answers


def write_new(location: str, content: bytes, like: Original) -> None:
    """Create a file with the permissions of `like`, never through a link."""
    with suppress(FileNotFoundError):
        os.unlink(location)
    with open(location, "xb", opener=_open_privately) as file:
        file.write(content)
        _copy_permissions(file.fileno(), like)


def _open_privately(location: str, flags: int) -> int:
    # Nobody else may read the text before it has its source's permissions.
    return os.open(location, flags, 0o600)


def _copy_permissions(descriptor: int, like: Original) -> None:
    if sys.platform == "win32":
        return
    user, group = like.owner
    try:
        os.fchown(descriptor, user, group)
    except OSError:
        # Only root may give a file away, but a member may keep its group.
        with suppress(OSError):
            os.fchown(descriptor, -1, group)
    os.fchmod(descriptor, like.mode)


def link_new(location: str, target: str, *, to_directory: bool = False) -> None:
    """Create a symbolic link, in place of any that a killed run left there."""
    with suppress(FileNotFoundError):
        os.unlink(location)
    os.symlink(target, location, target_is_directory=to_directory)


def sync(location: str) -> None:
    """Wait until a file's content, or a directory's list of names, is on the disk."""
    access = os.O_RDONLY
    if sys.platform == "win32":
        # Windows cannot open a directory, and syncs only a file that is open for writing.
        if os.path.isdir(location):
            return
        access = os.O_RDWR
    descriptor = os.open(location, access)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # shared folders of virtual machines cannot sync
            raise
    finally:
        os.close(descriptor)


def flush_drives(directories: Iterable[str]) -> None:
    """Keep later writes from overtaking what was synced, which on macOS is only in a cache.

    One request empties the cache of a whole drive, and is too slow to make for each file.
    """
    if sys.platform == "darwin":
        import fcntl

        one_per_drive = {os.stat(directory).st_dev: directory for directory in set(directories)}
        for directory in one_per_drive.values():
            descriptor = os.open(directory, os.O_RDONLY)
            try:
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            except OSError as error:
                if error.errno not in _CANNOT_FLUSH:
                    raise
            finally:
                os.close(descriptor)


def expect_writable(directory: str) -> None:
    """Raise what creating or deleting a file there would. One that is missing can be made."""
    if not os.access(directory, os.W_OK | os.X_OK) and os.path.isdir(directory):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def discard(locations: Iterable[str]) -> None:
    """Remove temporary files. One that stays is harmless, and the next run tries again."""
    for location in locations:
        with suppress(OSError):
            os.unlink(location)


def prune(root: Path, directory: str, spared: Container[str] = ()) -> None:
    """Remove a directory that a move has emptied, and so on upward, as `git apply` does."""
    with suppress(OSError):
        while directory and directory not in spared:
            if os.path.samefile(root / directory, os.curdir):
                return  # the user's shell is in it
            os.rmdir(root / directory)
            directory = posixpath.dirname(directory)


def for_each(action: Callable[[Item], object], items: Sequence[Item]) -> None:
    """Run an action that mostly waits for the disk, on several items at once."""
    pending = list(reversed(items))

    def work() -> None:
        for item in drain(pending):
            action(item)

    if len(items) < 2 * THREADS:  # too few to pay for starting the threads
        work()
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(THREADS) as pool:
        try:
            futures = [pool.submit(work) for _ in range(THREADS)]
            for future in futures:
                future.result()
        finally:
            pending.clear()  # after Ctrl-C, each thread finishes only the item in its hands
