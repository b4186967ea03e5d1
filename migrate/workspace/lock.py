"""One writer at a time in a directory tree, with no lock file to leave behind."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from migrate.workspace.git import work_tree


@contextmanager
def locked(directory: Path, waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Wait for any other run in, above or below `directory`, and hold off new ones.

    Where the system has no such locks, the check for changed files still prevents a loss.
    """
    directory = work_tree(directory) or directory  # references are rewritten anywhere in it
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            for place in (*reversed(directory.parents), directory):
                mode = fcntl.LOCK_EX if place == directory else fcntl.LOCK_SH
                with suppress(OSError):
                    descriptor = os.open(place, os.O_RDONLY)
                    held.callback(os.close, descriptor)
                    try:
                        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
                    except BlockingIOError:
                        waiting()
                        fcntl.flock(descriptor, mode)
        yield
