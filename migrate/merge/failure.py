"""Keep a failure to its unit: a refusal, or a bug of ours, becomes that unit's findings."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from migrate.conversion import Conversion, Kind, OptionsFor
from migrate.findings import Refusal, finding
from migrate.ledger import Ledger


def convert_unit(
    kind: Kind,
    path: str,
    sources: Sequence[str],
    options_for: OptionsFor,
    convert: Callable[[Conversion, Ledger], Conversion],
) -> list[Conversion]:
    """Call `convert` on a new unit, and return a list of the result, which may be a refusal.

    The list is empty if there is nothing to change or to report.
    """
    options = options_for(sources[0])
    for other in (path, *sources[1:]):  # `--accept CODE:GLOB` may name any file of the unit
        accept = options_for(other).accept
        if not accept <= options.accept:
            options = replace(options, accept=options.accept | accept)
    ledger = Ledger(options)
    unit = Conversion(kind, path, tuple(sources))
    try:
        done = convert(unit, ledger)
    except Refusal as refusal:
        return [replace(unit, findings=tuple(sorted(set(refusal.findings))))]
    except Exception as error:
        return [internal_failure(kind, sources, error)]
    if not (done.writes or done.deletes or done.later or ledger.findings):
        return []
    return [replace(done, findings=tuple(sorted(set(ledger.findings))))]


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
