"""Report a bug of ours as a finding. It is apart from `proving`, which is slow to import."""

from __future__ import annotations

import os
from collections.abc import Sequence

from migrate.conversion import Conversion, Kind
from migrate.findings import finding


def internal_failure(kind: Kind, paths: Sequence[str], error: Exception) -> Conversion:
    """Return a unit that leaves these files untouched, so that the rest can convert."""
    if os.environ.get("TRAIL_MIGRATE_DEBUG"):
        import traceback

        traceback.print_exception(error)
    files = "This file"
    if len(paths) > 1:
        files += f" and the {len(paths) - 1} read with it"
    message = (
        f"Internal failure ({type(error).__name__}: {error}). {files} stayed untouched. "
        "Please report it, with the output under TRAIL_MIGRATE_DEBUG=1."
    )
    found = finding("io-error", paths[0], 1, message)
    return Conversion(kind, paths[0], tuple(paths), findings=(found,))
