"""Reports of findings: one module per format, imported only when it is asked for."""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module

from migrate.report.outcome import Outcome


def choose_default_format() -> str:
    """Return the format to use when the user names none."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        return "github"
    return "text"


def render(outcome: Outcome, format: str, *, verbose: bool = False, color: bool = False) -> str:
    """Return the whole report, with its last newline. Only `text` has colour or a longer form."""
    render_format: Callable[..., str] = import_module(f"{__name__}.{format}").render
    if format == "text":
        return render_format(outcome, verbose=verbose, color=color)
    return render_format(outcome)
