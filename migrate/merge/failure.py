"""A fault of ours, as a finding."""

from __future__ import annotations

import os
from collections.abc import Sequence

from migrate.conversion import Conversion, Kind
from migrate.findings import finding


def internal_failure(kind: Kind, paths: Sequence[str], error: Exception) -> Conversion:
    """A unit that reports a bug of ours.

    It leaves these files untouched, and lets the rest convert.
    """
    if os.environ.get("TRAIL_MIGRATE_DEBUG"):
        import traceback

        traceback.print_exception(error)
    others = f" and the {len(paths) - 1} read with it" if len(paths) > 1 else ""
    message = (
        f"Internal failure ({type(error).__name__}: {error}). This file{others} stayed untouched. "
        "Please report it, with the output under TRAIL_MIGRATE_DEBUG=1."
    )
    found = finding("io-error", paths[0], 1, message)
    return Conversion(kind, paths[0], tuple(paths), findings=(found,))
