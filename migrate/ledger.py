"""The findings and waivers of one unit, as the merge rules enter them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from migrate.conversion import Options
from migrate.findings import Finding, Refusal, Waiver
from migrate.source import Node


@dataclass(slots=True)
class Ledger:
    options: Options
    findings: list[Finding] = field(default_factory=list)
    waivers: list[Waiver] = field(default_factory=list)

    @property
    def fate(self) -> str:
        """What a value without a place is afterwards, as in "so it is a comment"."""
        return "left out" if self.options.drop_unused else "a comment"

    def warn(self, node: Node, code: str, message: str) -> None:
        found = node.finding(code, message)
        is_wanted = code == "kept-as-comment" and self.options.drop_unused
        self.findings.append(replace(found, accepted=True) if is_wanted else found)

    def refuse_unless_accepted(
        self, node: Node, code: str, cause: str, way_out: str, waivers: Iterable[Waiver] = ()
    ) -> None:
        """Report an error or, if `--accept` names its code, a warning whose waivers then hold."""
        if code in self.options.accept:
            found = node.finding(code, f"{cause} --accept lets it convert.")
            self.findings.append(replace(found, severity="warning", accepted=True))
            self.waivers += waivers
        else:
            self.findings.append(node.finding(code, f"{cause} {way_out}, or --accept {code}."))

    def close(self) -> None:
        """Raise Refusal if there is an error.

        It has every error at once, and no warning: those are about a result.
        """
        if errors := [found for found in self.findings if found.severity == "error"]:
            raise Refusal(*errors)
