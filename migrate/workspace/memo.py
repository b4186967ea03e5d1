"""List a work tree once for each plan, however many stages ask.

The pins, the known devices, the guards and the references all need a list of the repository's
files. Making it is most of what a run on a few files costs.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Answer = TypeVar("Answer")

_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("answers", default=None)


@contextmanager
def reuse_listings() -> Iterator[None]:
    """Let each `reusable` function repeat its first answer. The block must change no file."""
    token = _answers.set({})
    try:
        yield
    finally:
        _answers.reset(token)


def reusable(function: Callable[Parameters, Answer]) -> Callable[Parameters, Answer]:
    """Cache a function of hashable arguments, but only inside `reuse_listings`."""

    @wraps(function)
    def answer(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Answer:
        answers = _answers.get()
        if answers is None:
            return function(*arguments, **keywords)
        question = (function, arguments, tuple(keywords.items()))
        if question not in answers:
            answers[question] = function(*arguments, **keywords)
        known: Answer = answers[question]
        return known

    return answer
