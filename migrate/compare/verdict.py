"""What is found about one test, waypoint or edge, and the judgements that all kinds share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from migrate.conversion import Kind
from migrate.findings import Finding, Refusal
from migrate.source import Document
from migrate.verify import losses, lost_values
from migrate.verify.config import lost_config
from migrate.verify.split import together


@dataclass(frozen=True)
class Verdict:
    """`path` is the file that stands for the unit now, or its old one if none does."""

    kind: Kind
    path: str
    sources: tuple[str, ...]
    findings: Sequence[Finding]
    devices: Mapping[str, str] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return all(found.severity != "error" for found in self.findings)


def with_losses(
    findings: Sequence[Finding], before: Sequence[Document], after: Sequence[Document]
) -> list[Finding]:
    """Adds what none of the new files has. Changed behaviour explains the values that it took."""
    files = together(after)
    found = [*findings, *losses(before, files)]
    if all(each.severity != "error" for each in findings):
        told = {(each.path, each.line) for each in findings}
        gone = (*lost_config(before, after), *lost_values(before, files))
        once = {(lost.path, lost.line, lost.column): lost for lost in gone}
        found += [
            replace(lost, code="value-lost", severity="warning")
            for lost in once.values()
            if (lost.path, lost.line) not in told
        ]
    return found


def readable(read: Callable[[str], Document], paths: Iterable[str]) -> Iterable[Document]:
    """For searching: a file that cannot be read is no candidate."""
    for path in paths:
        try:
            yield read(path)
        except Refusal:
            continue
