"""The findings of one unit, as the rules that convert it enter them.

A refusal, or a bug of ours, becomes the findings of its unit too, so that the others still convert.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from migrate.conversion import Conversion, Kind, Options, OptionsFor
from migrate.findings import Finding, Refusal, finding

if TYPE_CHECKING:
    from migrate.source import Node


@dataclass(slots=True)
class Ledger:
    """Collects a unit's findings. The judge passes only the differences that one of them states."""

    options: Options
    findings: list[Finding] = field(default_factory=list)

    @property
    def fate(self) -> str:
        """The words for what becomes of a value that has no place, as in "so it is a comment"."""
        return "left out" if self.options.drop_unused else "a comment"

    def warn(self, node: Node, code: str, message: str, devices: Iterable[str] = ()) -> None:
        """Report a warning. `devices` are as in `refuse_unless_accepted`."""
        was_asked_for = code == "kept-as-comment" and self.options.drop_unused
        found = node.finding(code, message)
        self.findings.append(replace(found, accepted=was_asked_for, devices=tuple(devices)))

    def refuse_unless_accepted(
        self, node: Node, code: str, cause: str, way_out: str, devices: Iterable[str] = ()
    ) -> None:
        """Report an error or, if `--accept` names its code, a warning that excuses a difference.

        The judge then passes that difference for `devices`. If it is about a setting, the judge
        also passes it for every device that ran the node's file.
        """
        if code in self.options.accept:
            found = node.finding(code, f"{cause} You accepted this.")
            found = replace(found, severity="warning", accepted=True, devices=tuple(devices))
        else:
            found = node.finding(code, f"{cause} {way_out}, or --accept {code}.")
        self.findings.append(found)

    def close(self) -> None:
        """Raise Refusal with every error, if there is one.

        The warnings are left out, since they are about a result that is not written.
        """
        errors = [found for found in self.findings if found.severity == "error"]
        if errors:
            raise Refusal(*errors)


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
        return [report_internal_failure(kind, sources, error)]
    if not (done.writes or done.deletes or done.later or ledger.findings):
        return []
    return [replace(done, findings=tuple(sorted(set(ledger.findings))))]


def report_internal_failure(kind: Kind, paths: Sequence[str], error: Exception) -> Conversion:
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
