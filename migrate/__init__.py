"""Migrate Trailblaze's per-platform files to the unified format.

    plan = migrate.plan("trails", platform="android")
    if plan.ok:
        plan.apply()

Nothing here prints or exits. A problem with a file is a `Finding`; misuse raises `UsageError`.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from migrate.api import Texts as Texts
    from migrate.api import convert_texts as convert_texts
    from migrate.api import plan as plan
    from migrate.findings import Finding as Finding
    from migrate.lineage import Lineage as Lineage
    from migrate.settings.load import UsageError as UsageError
    from migrate.workspace.changes import Applied as Applied
    from migrate.workspace.changes import Change as Change
    from migrate.workspace.plan import Plan as Plan
else:
    # Every command and worker imports this package, and most need none of these.
    _HOMES = {
        "convert_texts": "api",
        "plan": "api",
        "Finding": "findings",
        "Lineage": "lineage",
        "Applied": "workspace.changes",
        "Change": "workspace.changes",
        "Texts": "api",
        "Plan": "workspace.plan",
        "UsageError": "settings.load",
    }
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
