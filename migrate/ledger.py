"""The findings of one unit, as the rules that convert it enter them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from migrate.conversion import Options
from migrate.findings import Finding, Refusal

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
