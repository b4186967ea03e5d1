"""A progress bar on stderr, for a terminal and only once a run proves long."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE = 1.0  # seconds


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal once the work takes long.

    Gives a function to call with the files done and the files in all.
    """
    started = time.monotonic()
    with ExitStack() as shown:

        @cache
        def bar() -> Progress:
            return shown.enter_context(_bar())

        def advance(done: int, total: int) -> None:
            if time.monotonic() - started >= PATIENCE and sys.stderr.isatty():
                bar().update(bar().task_ids[0], completed=done, total=total)

        yield advance


def _bar() -> Progress:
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
