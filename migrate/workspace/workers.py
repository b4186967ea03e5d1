"""Run one function over many items in other processes.

`multiprocessing` cannot serve a library: forking is unsafe beside threads, and spawning runs
the caller's script again. Its workers also outlive a parent that is killed.
"""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from migrate.workspace.memo import reuse_listings

if TYPE_CHECKING:
    from queue import SimpleQueue
    from subprocess import Popen

Item = TypeVar("Item")
Result = TypeVar("Result")

ITEMS_PER_WORKER = 3  # with fewer, starting a process costs more than it saves

# Ctrl-C reaches the whole process group, and is the parent's to handle.
_WORKER = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN);"
    "import sys; sys.path[:] = sys.argv[1:];"
    f"from {__name__} import serve; serve()"
)


def run_all(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None
) -> Iterator[tuple[Item, Result]]:
    """Yield each item with its result, in any order. A dead worker raises ChildProcessError."""
    count = min(jobs or _count_cores(), len(items) // ITEMS_PER_WORKER)
    if count < 2:
        return ((item, function(item)) for item in items)
    return _run_in_workers(function, items, count)


def drain(pending: list[Item]) -> Iterator[Item]:
    """Yield the items of a list from its end, and remove them. Threads may share the list."""
    with suppress(IndexError):
        while True:
            yield pending.pop()


def collect_rarely() -> None:
    """Make the garbage collector run less often.

    Parsing makes millions of short-lived objects, which the collector would keep visiting.
    """
    gc.set_threshold(200_000, 10, 10)


def serve() -> None:
    """Run a worker: read the function, then answer each item until the parent closes or dies."""
    import pickle

    collect_rarely()
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # a stray `print` must not land among the replies
    function = pickle.load(requests)
    with suppress(EOFError, BrokenPipeError), reuse_listings():  # a worker only reads
        while True:
            pickle.dump(function(pickle.load(requests)), replies)
            replies.flush()


def _run_in_workers(
    function: Callable[[Item], Result], items: Sequence[Item], count: int
) -> Iterator[tuple[Item, Result]]:
    from queue import SimpleQueue
    from subprocess import DEVNULL, PIPE, Popen
    from threading import Thread

    pending = list(reversed(items))
    results: SimpleQueue[tuple[Item, Result] | None] = SimpleQueue()
    # -P keeps a `migrate` or `signal` in the user's working directory from being imported.
    command = [sys.executable, "-P", "-c", _WORKER, *sys.path]
    errors = None if os.environ.get("TRAIL_MIGRATE_DEBUG") else DEVNULL
    workers = []
    try:
        for _ in range(count):
            process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=errors)
            thread = Thread(target=_feed, args=(process, function, pending, results), daemon=True)
            thread.start()
            workers.append((process, thread))
        for _ in items:
            result = results.get()
            if result is None:
                raise ChildProcessError(
                    "A worker process died, perhaps for lack of memory. Nothing was changed. "
                    "Run the command again, or with --jobs 1."
                )
            yield result
    finally:
        for process, thread in workers:
            process.kill()
            thread.join()


def _feed(
    process: Popen[bytes],
    function: Callable[[Item], Result],
    pending: list[Item],
    results: SimpleQueue[tuple[Item, Result] | None],
) -> None:
    """Hand one worker the pending items in turn. None among the results says that it died."""
    import pickle

    assert process.stdin and process.stdout
    try:
        with process:
            pickle.dump(function, process.stdin)
            for item in drain(pending):
                pickle.dump(item, process.stdin)
                process.stdin.flush()
                results.put((item, pickle.load(process.stdout)))
    except Exception:
        results.put(None)


def _count_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
