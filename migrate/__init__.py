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
    from migrate.api import convert_texts, plan
    from migrate.findings import Finding
    from migrate.lineage import Lineage
    from migrate.workspace.changes import Applied, Change
    from migrate.workspace.in_memory import Texts
    from migrate.workspace.plan import Plan
    from migrate.workspace.settings import UsageError
else:

    def __getattr__(name):
        # Every command and worker imports this package, and most need none of these.
        if name in __all__:
            return getattr(import_module("migrate.api"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Applied",
    "Change",
    "Finding",
    "Lineage",
    "Plan",
    "Texts",
    "UsageError",
    "convert_texts",
    "plan",
]
