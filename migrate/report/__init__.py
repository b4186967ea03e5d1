"""Reports of findings: one module per format, imported only when it is asked for."""

from __future__ import annotations

import os
from collections.abc import Iterable
from importlib import import_module

from migrate.report.outcome import Outcome


def choose_default_format() -> str:
    """Return the format to use when the user names none."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        return "github"
    return "text"


def render_parts(
    outcome: Outcome, format: str, *, verbose: bool = False, color: bool = False
) -> Iterable[str]:
    """Return the report in parts, with its last newline. Only `text` has colour or a longer form.

    The HTML page can be many times the size of the repository, so it is made as it is written.
    """
    module = import_module(f"{__name__}.{format}")
    if format == "html":
        parts: Iterable[str] = module.render(outcome)
        return parts
    if format == "text":
        return [module.render(outcome, verbose=verbose, color=color)]
    return [module.render(outcome)]
