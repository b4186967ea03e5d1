"""What is found about one test, waypoint or edge, and the judgements that all kinds share."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from migrate.conversion import Kind, Options
from migrate.findings import Finding, Location
from migrate.merge.places import placed
from migrate.proof import losses, lost_values, platform
from migrate.proof.config import lost_config
from migrate.proof.notes import lost_notes
from migrate.proof.split import together
from migrate.source import Document


@dataclass(frozen=True)
class Verdict:
    """What is found about one unit.

    `path` is the file that stands for the unit now, or its old one if none does.
    """

    kind: Kind
    path: str
    sources: tuple[str, ...]
    findings: Sequence[Finding]
    devices: Mapping[str, str] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return all(found.severity != "error" for found in self.findings)


def with_losses(
    findings: Sequence[Finding],
    before: Sequence[Document],
    after: Sequence[Document],
    options: Options,
) -> list[Finding]:
    """The findings, and one for each comment or value that none of the new files has.

    Changed behaviour explains the values that it took.
    """
    result = together(after)
    found = [*findings, *losses(before, result, paths_follow=True)]
    if all(each.severity != "error" for each in findings):
        told = {(each.path, each.line) for each in findings}
        # The run is proven, so of all else only the config and the recorder's notes had a place.
        drops = options.drop_unused
        others = lost_notes(before, result, options) if drops else lost_values(before, result)
        gone = (*lost_config(before, after, drops), *others)
        once = {(lost.path, lost.line, lost.column): lost for lost in gone}
        found += [
            replace(lost, code="value-lost", severity="warning")
            for lost in once.values()
            if (lost.path, lost.line) not in told
        ]
    return placed(found, before, after, options.lineage)


def assumed(keys: Collection[str], options: Options) -> list[str]:
    """Those of a new file's keys that an old file which shows no platform may have been for."""
    app = platform.of_trailmap(options)
    return [key for key in keys if not app or platform.of_classifier(key, options) in (None, *app)]


def unconfirmed(source: Document, keys: Sequence[str], after: Document) -> Finding:
    """The warning that `assumed` keys were taken on trust."""
    message = (
        f"Nothing says which platform this file was for, so it is taken on trust that it belongs "
        f"under {', '.join(keys)}. Confirm that with --platform."
    )
    found = source.root.finding("no-platform", message)
    return replace(found, severity="warning", result=Location(after.path, 1))


def in_place(findings: Sequence[Finding]) -> list[Finding]:
    """Findings about a new file, with their own place as `result`."""
    return [replace(found, result=Location(found.path, found.line)) for found in findings]
