"""A progress bar on stderr, for a terminal and only once a run proves long."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE = 1.0  # seconds before the bar appears


@contextmanager
def show_progress() -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal once the work takes long, and remove it at the end.

    Yields a function to call with the files done and the files in all.
    """
    started = time.monotonic()
    bar: Progress | None = None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        if time.monotonic() - started < PATIENCE or not sys.stderr.isatty():
            return
        if bar is None:
            bar = _create_bar()
            bar.start()
        bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.stop()


def _create_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    bar = Progress(
        "Converting and verifying",
        BarColumn(),
        MofNCompleteColumn(),
        "files",
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
    )
    bar.add_task("", total=None)
    return bar
