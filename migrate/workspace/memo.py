"""List a work tree once for each plan, however many stages ask.

The pins, the known devices, the guards and the references all need a list of the repository's
files. Making it is most of what a run on a few files costs.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import wraps
from threading import Lock, Thread
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Answer = TypeVar("Answer")


class _Listings:
    """The answers of one `reuse_listings` block."""

    def __init__(self) -> None:
        self.answers: dict[Hashable, Any] = {}
        self.locks: dict[Hashable, Lock] = {}  # each is held while its question is being answered
        self.threads: list[Thread] = []


_memo: ContextVar[_Listings | None] = ContextVar("memo", default=None)


@contextmanager
def reuse_listings() -> Iterator[None]:
    """Let each `reusable` function repeat its first answer. The block must change no file."""
    memo = _Listings()
    token = _memo.set(memo)
    try:
        yield
    finally:
        _memo.reset(token)
        for thread in memo.threads:
            thread.join()


def reusable(function: Callable[Parameters, Answer]) -> Callable[Parameters, Answer]:
    """Cache a function of hashable arguments, but only inside `reuse_listings`."""

    @wraps(function)
    def answer(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Answer:
        memo = _memo.get()
        if memo is None:
            return function(*arguments, **keywords)
        question = (function, arguments, tuple(keywords.items()))
        with memo.locks.setdefault(question, Lock()):
            if question not in memo.answers:
                memo.answers[question] = function(*arguments, **keywords)
        known: Answer = memo.answers[question]
        return known

    return answer


def ask_ahead(ask: Callable[[], object]) -> None:
    """Call `ask` in a thread, so that git works on its `reusable` answers while the run goes on.

    Outside `reuse_listings` nothing would keep the answers, and so this does nothing.
    """
    memo = _memo.get()
    if memo is None:
        return

    def ask_quietly() -> None:
        with suppress(Exception):  # whoever needs the answer asks again, and gets the error
            ask()

    thread = Thread(target=copy_context().run, args=(ask_quietly,))
    with suppress(RuntimeError):  # the system has no thread to spare
        thread.start()
        memo.threads.append(thread)
