"""Let one run write at a time in a directory tree, with no lock file to leave behind."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from migrate.workspace.git import find_work_tree


@contextmanager
def hold_lock(directory: Path, waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Wait for any other run in, above or below `directory`, and hold off new ones.

    The directory is locked exclusively, and those above it are shared, so runs in sibling
    directories do not wait for each other. `waiting` is called before each wait.
    """
    directory = find_work_tree(directory) or directory  # references are rewritten anywhere in it
    with ExitStack() as held:
        for parent in reversed(directory.parents):
            _lock_directory(parent, held, waiting, is_exclusive=False)
        _lock_directory(directory, held, waiting, is_exclusive=True)
        yield


def _lock_directory(
    directory: Path, held: ExitStack, waiting: Callable[[], object], *, is_exclusive: bool
) -> None:
    # Where the system has no such locks, the check for changed files still prevents a loss.
    if sys.platform == "win32":
        return
    import fcntl

    mode = fcntl.LOCK_EX if is_exclusive else fcntl.LOCK_SH
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        held.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            waiting()
            fcntl.flock(descriptor, mode)
