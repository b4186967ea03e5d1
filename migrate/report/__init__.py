"""Reports of findings: one module per format, imported only when it is asked for."""

from __future__ import annotations

import os
from importlib import import_module

from migrate.report.outcome import Outcome


def default_format() -> str:
    return "github" if os.environ.get("GITHUB_ACTIONS") == "true" else "text"


def render(outcome: Outcome, format: str, *, verbose: bool = False, color: bool = False) -> str:
    """The whole report, with its last newline. Only `text` has colour or a longer form."""
    module = import_module(f"{__name__}.{format}")
    style = {"verbose": verbose, "color": color} if format == "text" else {}
    report: str = module.render(outcome, **style)
    return report
