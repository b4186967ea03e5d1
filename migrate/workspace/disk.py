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
from migrate.workspace.workers import taken

Item = TypeVar("Item")

THREADS = 16  # they wait for the disk, which commits concurrent requests together


def write_new(location: str, content: bytes, like: Original) -> None:
    """Create a file with the permissions of `like`, never through a link."""
    with suppress(FileNotFoundError):
        os.unlink(location)
    with open(location, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(content)
        if sys.platform != "win32":
            # Only root may give a file away, but a member may keep its group.
            for owner in (like.owner, (-1, like.owner[1])):
                with suppress(OSError):
                    os.fchown(file.fileno(), *owner)
                    break
            os.fchmod(file.fileno(), like.mode)


def link_new(location: str, target: str, *, to_directory: bool = False) -> None:
    """Create a symbolic link, in place of any that a killed run left there."""
    with suppress(FileNotFoundError):
        os.unlink(location)
    os.symlink(target, location, target_is_directory=to_directory)


def sync(location: str) -> None:
    """Wait until a file's content, or a directory's list of names, is on the disk."""
    windows = sys.platform == "win32"
    if windows and os.path.isdir(location):
        return
    descriptor = os.open(location, os.O_RDWR if windows else os.O_RDONLY)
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

        for directory in {os.stat(place).st_dev: place for place in set(directories)}.values():
            descriptor = os.open(directory, os.O_RDONLY)
            try:
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            except OSError as error:
                if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):  # a network's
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
                return
            os.rmdir(root / directory)
            directory = posixpath.dirname(directory)


def for_each(action: Callable[[Item], object], items: Sequence[Item]) -> None:
    """Run an action that mostly waits for the disk, on several items at once."""
    pending = list(reversed(items))

    def drain() -> None:
        for item in taken(pending):
            action(item)

    if len(items) < 2 * THREADS:
        return drain()
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(THREADS) as pool:
        try:
            for running in [pool.submit(drain) for _ in range(THREADS)]:
                running.result()
        finally:
            pending.clear()  # after Ctrl-C, each thread finishes only the item in its hands
    return None
